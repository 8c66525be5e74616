// The descriptor form: the structs that LLVM 22's `wrapSYCLBinaries` lays out.
#include "binary/reading.h"

#include <array>
#include <bit>
#include <cstring>

namespace tenure::binary {
namespace {

constexpr std::uint16_t descriptorVersion = 1;
constexpr std::uint16_t imageVersion = 3;
constexpr std::uint8_t syclKind = 8;

struct Descriptor {
  std::uint16_t version, imageCount;
  std::uint64_t images, hostEntriesBegin, hostEntriesEnd;
};

struct Image {
  std::uint16_t version;
  std::uint8_t offloadKind, imageKind;
  std::uint64_t triple, compileOptions, linkOptions, codeBegin, codeEnd, entriesBegin, entriesEnd;
  std::array<std::uint64_t, 2> properties;
};

struct Entry {
  std::array<std::uint64_t, 3> head;
  std::uint64_t name;
  std::array<std::uint64_t, 3> tail;
};

static_assert(sizeof(Descriptor) == 32 && sizeof(Image) == 80 && sizeof(Entry) == 56);

template <class T> T fetch(const AddressSpace &space, std::uint64_t address) {
  return load<T>(space.bytes(address, sizeof(T)), 0, "a record");
}

DeviceImage readImage(const AddressSpace &space, const Image &record, Budget &budget) {
  if (record.version != imageVersion)
    corrupt("an image record has version ", record.version, ", and only version 3 can be read");
  if (record.codeEnd < record.codeBegin || record.entriesEnd < record.entriesBegin ||
      (record.entriesEnd - record.entriesBegin) % sizeof(Entry) != 0)
    corrupt("the code or the kernel list of an image record has impossible bounds");
  DeviceImage image;
  image.forSycl = record.offloadKind == syclKind;
  image.code = space.bytes(record.codeBegin, record.codeEnd - record.codeBegin);
  // The descriptor drops the architecture, and its image kind is 0 for clang's SPIR-V.
  image.target = {std::string(space.string(record.triple)), targetOf(image.code).arch};
  for (std::uint64_t at = record.entriesBegin; at != record.entriesEnd; at += sizeof(Entry))
    image.kernels.push_back({budget.symbol(space.string(fetch<Entry>(space, at).name)), {}});
  return image;
}

class ThisProcess final : public AddressSpace {
public:
  std::string_view bytes(std::uint64_t address, std::uint64_t size) const override {
    return {pointer(address), size};
  }

  std::string_view string(std::uint64_t address) const override {
    return {pointer(address), strnlen(pointer(address), limits::symbolName + 1)};
  }

private:
  static const char *pointer(std::uint64_t address) {
    if (address == 0)
      corrupt("it holds a null pointer");
    return std::bit_cast<const char *>(address);
  }
};

} // namespace

bool isDescriptor(std::string_view memory, std::uint64_t address) {
  if (memory.size() < sizeof(Image) || address > memory.size() - sizeof(Descriptor))
    return false;
  const auto descriptor = load<Descriptor>(memory, address, "the descriptor");
  if (descriptor.version != descriptorVersion || descriptor.imageCount == 0 ||
      (descriptor.hostEntriesBegin | descriptor.hostEntriesEnd) != 0 ||
      descriptor.images > memory.size() - sizeof(Image))
    return false;
  const auto image = load<Image>(memory, descriptor.images, "an image record");
  return image.version == imageVersion && image.offloadKind == syclKind;
}

FatBinary readDescriptor(const AddressSpace &space, std::uint64_t address) {
  const auto descriptor = fetch<Descriptor>(space, address);
  FatBinary result;
  Budget budget;
  for (std::uint64_t i = 0; i < descriptor.imageCount; ++i) {
    const auto record = fetch<Image>(space, descriptor.images + (i * sizeof(Image)));
    result.images.push_back(readImage(space, record, budget));
  }
  return result;
}

} // namespace tenure::binary

namespace tenure {

FatBinary readRegistration(const void *start, std::size_t size) {
  const binary::ThisProcess process;
  const auto address = std::bit_cast<std::uintptr_t>(start);
  // `size` is garbage in a call from LLVM 22, so the first bytes decide.
  if (binary::fetch<std::uint16_t>(process, address) == binary::descriptorVersion)
    return binary::readDescriptor(process, address);
  return readContainer(process.bytes(address, size));
}

} // namespace tenure
