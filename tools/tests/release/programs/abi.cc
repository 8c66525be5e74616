// What binaries of ABI 1 have compiled into them. If one of these must change, raise TENURE_ABI in
// runtime/CMakeLists.txt, so that the loader refuses those binaries.
#include <sycl/sycl.hpp>
#include <tenure/runtime.h>
#include <tenure/work_item.h>

#pragma clang diagnostic ignored "-Winvalid-offsetof"
#define AT(field, offset) (offsetof(T, field) == offset)
#define LAYOUT(type, condition)                                                                    \
  static_assert([]<class T>(T *) { return condition; }(static_cast<type *>(nullptr)), #type)

using namespace tenure;

template <class Enum> constexpr bool countsFromZero(std::initializer_list<Enum> values) {
  int next = 0;
  return std::ranges::all_of(values, [&](Enum value) { return static_cast<int>(value) == next++; });
}

LAYOUT(Status, sizeof(T) == 16 && AT(code, 0) && AT(details, 8));
LAYOUT(Target, sizeof(T) == 64 && AT(triple, 0) && AT(arch, 32));
LAYOUT(DeviceFacts, sizeof(T) == 120 && AT(vendor, 0) && AT(driverVersion, 32) &&
       AT(vendorId, 64) && AT(computeUnits, 68) && AT(megahertz, 72) && AT(groupSize, 76) &&
       AT(groupSizes, 80) && AT(subGroupSize, 92) && AT(memory, 96) && AT(largestAllocation, 104) &&
       AT(localMemory, 112));
LAYOUT(DeviceInfo, sizeof(T) == 320 && AT(handle, 0) && AT(name, 8) && AT(platform, 40) &&
       AT(target, 72) && AT(compileTarget, 136) && AT(facts, 200));
LAYOUT(Argument, sizeof(T) == 24 && AT(data, 0) && AT(size, 8) && AT(alignment, 16));
LAYOUT(Launch, sizeof(T) == 48 && AT(arguments, 0) && AT(groups, 16) && AT(groupSize, 28) &&
       AT(localMemory, 40));
LAYOUT(KernelTraits, sizeof(T) == 32 && AT(arguments, 0) && AT(eliminated, 8) &&
       AT(localMemoryArgument, 16) && AT(asserts, 24));
LAYOUT(AssertRecord, sizeof(T) == 256 && AT(failed, 0) && AT(message, 4));
LAYOUT(KernelInfo, sizeof(T) == 64 && AT(name, 0) && AT(traits, 32));
LAYOUT(DeviceImage, sizeof(T) == 216 && AT(target, 0) && AT(code, 64) && AT(kernels, 80) &&
       AT(exports, 104) && AT(imports, 128) && AT(globals, 152) && AT(deviceLibrary, 176) &&
       AT(forSycl, 208));
LAYOUT(FatBinary, sizeof(T) == 56 && AT(name, 0) && AT(images, 32));
LAYOUT(FileContents, sizeof(T) == 48 && AT(binaries, 0) && AT(storage, 24));
LAYOUT(CallSite, sizeof(T) == 40 && AT(kernel, 0) && AT(library, 16) && AT(location, 24));
LAYOUT(Global, sizeof(T) == 24 && AT(name, 0) && AT(library, 16));
LAYOUT(NativeKernel, sizeof(T) == 80 && AT(name, 0) && AT(program, 32) && AT(symbol, 40) &&
       AT(giveBack, 48));
LAYOUT(Allocation, sizeof(T) == 32 && AT(start, 0) && AT(size, 8) && AT(kind, 16) &&
       AT(device, 24));
LAYOUT(Source, sizeof(T) == 56 && AT(text, 0) && AT(options, 32));
LAYOUT(DeviceObject, sizeof(T) == 56 && AT(code, 0) && AT(kernels, 32));
LAYOUT(CachePolicy, sizeof(T) == 8 && AT(limit, 0));
LAYOUT(Settings, sizeof(T) == 136 && AT(offload, 0) && AT(liboffload, 32) && AT(cache, 64) &&
       AT(diskCache, 72) && AT(diskCacheBytes, 104) && AT(toolFolders, 112));
LAYOUT(Settings::Variable, sizeof(T) == 24 && AT(name, 0) && AT(takes, 8) && AT(read, 16));
LAYOUT(Runtime::Options, sizeof(T) == 88 && AT(start, 0) && AT(toolchain, 32) && AT(cache, 48) &&
       AT(report, 56));
LAYOUT(CacheCounters, sizeof(T) == 32 && AT(builds, 0) && AT(failures, 8) && AT(reuses, 16) &&
       AT(evictions, 24));
LAYOUT(Snapshot, sizeof(T) == 200 && AT(libraries, 0) && AT(images, 24) && AT(symbols, 48) &&
       AT(definitions, 72) && AT(contexts, 96) && AT(programs, 120) && AT(warmKernels, 144) &&
       AT(counters, 168));
LAYOUT(Snapshot::Library, sizeof(T) == 40 && AT(id, 0) && AT(name, 8));
LAYOUT(Snapshot::Image, sizeof(T) == 112 && AT(id, 0) && AT(library, 8) && AT(target, 16) &&
       AT(deviceLibrary, 80));
LAYOUT(Snapshot::Symbol, sizeof(T) == 56 && AT(kind, 0) && AT(name, 8) && AT(firstDefinition, 40) &&
       AT(definitionCount, 48));
LAYOUT(Snapshot::Definition, sizeof(T) == 72 && AT(image, 0) && AT(traits, 8) && AT(callSite, 40));
LAYOUT(Snapshot::Program, sizeof(T) == 80 && AT(state, 0) && AT(context, 8) && AT(device, 16) &&
       AT(image, 24) && AT(linkedWith, 32) && AT(id, 56) && AT(handle, 64) && AT(holdsGlobals, 72));
LAYOUT(Snapshot::WarmKernel, sizeof(T) == 32 && AT(symbol, 0) && AT(context, 8) && AT(device, 16) &&
       AT(program, 24));
LAYOUT(on_device::GlobalKey, sizeof(T) == 24 && AT(mark, 0) && AT(place, 8) && AT(unit, 16));
LAYOUT(on_device::MockItem, AT(id, 0) && AT(group, 16));
LAYOUT(sycl::detail::Site, sizeof(T) == 40 && AT(name, 0) && AT(unit, 8) && AT(library, 16) &&
       AT(resolved, 24) && AT(next, 32));
LAYOUT(sycl::detail::Library, sizeof(T) == 16 && AT(fatBinary, 0) && AT(resolved, 8));
LAYOUT(sycl::detail::Shape, sizeof(T) == 56 && AT(kind, 0) && AT(global, 8) && AT(local, 32));
LAYOUT(sycl::detail::GlobalRange, sizeof(T) == 64 && AT(key, 0) && AT(library, 24) &&
       AT(start, 32) && AT(limit, 40) && AT(offset, 48) && AT(size, 56));
LAYOUT(on_device::MockGroup, AT(id, 0) && AT(count, 12) && AT(size, 24) && AT(localMemory, 40) &&
       AT(barrier, 48) && AT(abandon, 56) && AT(exchange, 64));
LAYOUT(Runtime, sizeof(T) == 16);
LAYOUT(Runtime::Scope, sizeof(T) == 8);
LAYOUT(Context, sizeof(T) == 16);
LAYOUT(Queue, sizeof(T) == 16);
LAYOUT(Event, sizeof(T) == 24);
LAYOUT(Kernel, sizeof(T) == 16);
LAYOUT(KernelId, sizeof(T) == 16);
LAYOUT(ObjectBundle, sizeof(T) == 16);
LAYOUT(ExecutableBundle, sizeof(T) == 16);
LAYOUT(Error, sizeof(T) == 24);
LAYOUT(Offload, sizeof(T) == 8);
LAYOUT(Toolchain, sizeof(T) == 8);
LAYOUT(sycl::platform, sizeof(T) == 8);
LAYOUT(sycl::device, sizeof(T) == 8);
LAYOUT(sycl::context, sizeof(T) == 16);
LAYOUT(sycl::queue, sizeof(T) == 16);
LAYOUT(sycl::event, sizeof(T) == 40);
LAYOUT(sycl::handler, sizeof(T) == 8);
LAYOUT(sycl::interop_handle, sizeof(T) == 24);
LAYOUT(sycl::kernel, sizeof(T) == 16);
LAYOUT(sycl::kernel_id, sizeof(T) == 16);
LAYOUT(sycl::exception, sizeof(T) == 56);
LAYOUT(sycl::exception_list, sizeof(T) == 24);
LAYOUT(sycl::property_list, sizeof(T) == 4);

static_assert(countsFromZero({Errc::Success, Errc::Unknown, Errc::InvalidArgument,
    Errc::InvalidBinary, Errc::InvalidDevice, Errc::InvalidHandle, Errc::InvalidSize,
    Errc::NotFound, Errc::OutOfResources, Errc::CompileFailure, Errc::AssembleFailure,
    Errc::LinkFailure, Errc::ToolNotFound, Errc::Unsupported, Errc::Uninitialized, Errc::DeviceLost,
    Errc::AssertFailed, Errc::Unavailable}));
static_assert(countsFromZero({HandleKind::Device, HandleKind::Context, HandleKind::Program,
    HandleKind::Symbol, HandleKind::Queue, HandleKind::Event, HandleKind::Memory}));
static_assert(countsFromZero({SymbolKind::Kernel, SymbolKind::Global}));
static_assert(countsFromZero({MemoryKind::Host, MemoryKind::Device, MemoryKind::Shared}));
static_assert(countsFromZero({Direction::ToDevice, Direction::ToHost, Direction::OnDevice}));
static_assert(countsFromZero({Family::Unknown, Family::X86, Family::Nvidia, Family::Amd,
    Family::SpirV}));
static_assert(countsFromZero({ImageFormat::Other, ImageFormat::Elf, ImageFormat::Ptx,
    ImageFormat::SpirV, ImageFormat::Bitcode}));
