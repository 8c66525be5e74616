#include "liboffload/fill_kernel.h"

#include <numeric>

namespace tenure::liboffload {
namespace {

// A thread writes 16 aligned bytes at a time. The grid's stride is a multiple of the pattern's
// size, so those bytes are the same each time, and it gathers them once. `%at` is their offset from
// `%to`, and is negative for the threads before an address that is not aligned.
constexpr char fillCode[] = R"(
.version 6.0
.target sm_50
.address_size 64

.visible .entry tenure_fill(.param .align 8 .b8 arguments[96]) {
  .reg .pred %p, %inMemory;
  .reg .b32 %group, %groups, %thread, %threads, %i;
  .reg .b64 %to, %size, %source, %period, %own, %at, %stride, %phase, %low, %high, %byte, %a, %b;

  ld.param.u64 %to, [arguments];
  ld.param.u64 %size, [arguments+8];
  ld.param.u64 %source, [arguments+16];
  ld.param.u64 %period, [arguments+24];
  mov.u64 %own, arguments;
  setp.ne.u64 %inMemory, %source, 0;
  mov.u32 %group, %ctaid.x;
  mov.u32 %groups, %nctaid.x;
  mov.u32 %thread, %tid.x;
  mov.u32 %threads, %ntid.x;
  mul.wide.u32 %stride, %groups, %threads;
  shl.b64 %stride, %stride, 4;
  cvt.u64.u32 %at, %thread;
  mad.wide.u32 %at, %group, %threads, %at;
  shl.b64 %at, %at, 4;
  and.b64 %a, %to, 127;
  sub.s64 %at, %at, %a;

  // Most patterns need no gathering: they are of 8 or 16 bytes, at an aligned address.
  ld.param.u64 %low, [arguments+32];
  ld.param.u64 %high, [arguments+40];
  setp.eq.u64 %p, %period, 8;
  selp.u64 %high, %low, %high, %p;
  setp.eq.or.u64 %p, %period, 16, %p;
  sub.u64 %a, %period, 1;
  and.b64 %a, %a, %to;
  setp.eq.and.u64 %p, %a, 0, %p;
  @%p bra next;

  mad.lo.s64 %phase, %period, 128, %at;
  rem.u64 %phase, %phase, %period;
  mov.u32 %i, 0;
gather:
  add.u64 %a, %source, %phase;
  add.u64 %b, %own, %phase;
  @%inMemory ld.global.u8 %byte, [%a];
  @!%inMemory ld.param.u8 %byte, [%b+32];
  shr.b64 %low, %low, 8;
  shl.b64 %a, %high, 56;
  or.b64 %low, %low, %a;
  shr.b64 %high, %high, 8;
  shl.b64 %a, %byte, 56;
  or.b64 %high, %high, %a;
  add.u64 %phase, %phase, 1;
  setp.eq.u64 %p, %phase, %period;
  selp.u64 %phase, 0, %phase, %p;
  add.u32 %i, %i, 1;
  setp.lt.u32 %p, %i, 16;
  @%p bra gather;

next:
  setp.ge.s64 %p, %at, %size;
  @%p ret;
  add.s64 %a, %at, 16;
  setp.lt.s64 %p, %at, 0;
  setp.gt.or.s64 %p, %a, %size, %p;
  @%p bra edge;
  add.s64 %a, %to, %at;
  st.global.v2.u64 [%a], {%low, %high};
  add.s64 %at, %at, %stride;
  bra next;

edge:
  mov.u32 %i, 0;
edgeByte:
  setp.lt.u32 %p, %i, 64;
  selp.u64 %byte, %low, %high, %p;
  and.b32 %thread, %i, 63;
  shr.b64 %byte, %byte, %thread;
  shr.u32 %thread, %i, 3;
  cvt.u64.u32 %a, %thread;
  add.s64 %a, %a, %at;
  setp.lt.u64 %p, %a, %size;
  add.s64 %a, %a, %to;
  @%p st.global.u8 [%a], %byte;
  add.u32 %i, %i, 8;
  setp.lt.u32 %p, %i, 128;
  @%p bra edgeByte;
  add.s64 %at, %at, %stride;
  bra next;
}
)";

constexpr std::size_t storeBytes = 16;
/// Threads that read different bytes of their arguments take turns. So a pattern is an argument
/// only if their stores start at so few places in it.
constexpr std::size_t mostPlaces = 4;

constexpr std::uint64_t dividedUp(std::uint64_t amount, std::uint64_t unit) {
  return (amount + unit - 1) / unit;
}

} // namespace

struct FillKernel::Arguments {
  std::byte *to;
  std::uint64_t size;
  /// The pattern in the device's memory, or null if it is in `pattern`.
  const std::byte *source;
  std::uint64_t period;
  std::array<std::byte, mostPlaces * storeBytes> pattern{};
};

bool FillKernel::suits(std::size_t patternSize, std::size_t size) {
  constexpr std::size_t word = 4, notWorthABuild = 16;
  return patternSize != 0 && word % patternSize != 0 && size % patternSize == 0 &&
         size > notWorthABuild;
}

// Threads that race here each build it, so that none waits for another's call of the driver.
bool FillKernel::ready() {
  if (symbol_.load(std::memory_order_acquire) != nullptr)
    return true;
  if (refused_.load(std::memory_order_relaxed))
    return false;
  // The driver reads PTX up to its final NUL.
  const Result<ProgramHandle> program =
      offload_.createProgram(context_, device, {fillCode, sizeof fillCode});
  const Result<SymbolHandle> symbol =
      program.status.ok() ? offload_.getSymbol(program.value, "tenure_fill", SymbolKind::Kernel)
                          : program.status;
  if (void *none = nullptr;
      symbol.status.ok() && symbol_.compare_exchange_strong(none, symbol.value.address))
    program_ = program.value;
  else if (program.status.ok())
    std::ignore = offload_.destroyProgram(program.value);
  refused_.store(!symbol.status.ok(), std::memory_order_relaxed);
  return symbol.status.ok();
}

void FillKernel::release() {
  if (program_)
    std::ignore = offload_.destroyProgram(program_);
}

Status FillKernel::launch(QueueHandle queue, const Arguments &arguments) const {
  static_assert(sizeof arguments == 96);
  constexpr std::uint64_t threads = 256, groupBytes = threads * storeBytes, alignment = 128;
  constexpr std::uint64_t storesPerThread = 6, groupsToBeBusy = 1024;
  const std::uint64_t forOneStore = dividedUp(
      (reinterpret_cast<std::uintptr_t>(arguments.to) % alignment) + arguments.size, groupBytes);
  const std::uint64_t unit = arguments.period / std::gcd(arguments.period, groupBytes);
  const std::uint64_t wanted = std::max(forOneStore / storesPerThread, groupsToBeBusy);
  const std::uint64_t groups = std::min(dividedUp(wanted, unit) * unit, forOneStore);
  const std::array passed{Argument::of(arguments)};
  return offload_.launchKernel(
      queue, {symbol_.load(std::memory_order_acquire)},
      {passed, {static_cast<std::uint32_t>(groups), 1, 1}, {threads, 1, 1}});
}

Status FillKernel::fill(QueueHandle queue, void *to, std::span<const std::byte> pattern,
                        std::size_t size) const {
  auto *const bytes = static_cast<std::byte *>(to);
  if (pattern.size() / std::gcd(pattern.size(), storeBytes) <= mostPlaces) {
    Arguments arguments{bytes, size, nullptr, pattern.size()};
    std::ranges::copy(pattern, arguments.pattern.begin());
    return launch(queue, arguments);
  }
  // CUDA has read the host's own memory when the call returns, and the pattern may be in another.
  const std::vector own(pattern.begin(), pattern.end());
  const Status status = offload_.copy(queue, to, own.data(), own.size(), Direction::ToDevice);
  if (!status.ok())
    return status;
  if (size == pattern.size())
    return {};
  return launch(queue, {bytes + pattern.size(), size - pattern.size(), bytes, pattern.size()});
}

} // namespace tenure::liboffload
