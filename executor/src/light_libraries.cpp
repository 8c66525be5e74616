#include "libraries.h"

#include "probe_code.h"
#include "sides.h"

#include <cstring>

namespace tenure::executor {
namespace {

using model::Index;

/// A fat binary, and where in it stand offsets that loading turns into pointers.
struct Binary {
  std::string bytes;
  std::vector<std::size_t> relocations;

  /// Returns where `size` zero bytes now stand, at a multiple of 8.
  std::size_t reserve(std::size_t size) {
    const std::size_t at = bytes.size();
    bytes.resize(at + ((size + 7) / 8 * 8));
    return at;
  }
  std::size_t add(std::string_view text) {
    const std::size_t at = reserve(text.size() + 1);
    text.copy(&bytes[at], text.size());
    return at;
  }
  template <class Field> void set(std::size_t at, Field value) {
    std::memcpy(&bytes[at], &value, sizeof value);
  }
  void point(std::size_t at, std::size_t to) {
    set(at, to);
    relocations.push_back(at);
  }
};

/// LLVM 22's descriptor, by the offsets of its fields, which docs/fat-binaries.md lists.
Binary descriptor(const model::Script &script, const model::Library &library,
                  ImageBuilder &builder) {
  constexpr std::size_t descriptorSize = 32;
  constexpr std::size_t imageSize = 80;
  constexpr std::size_t entrySize = 56;
  Binary binary;
  binary.reserve(descriptorSize);
  std::size_t record = binary.reserve(library.images.size() * imageSize);
  binary.set(0, std::array<std::uint16_t, 2>{1, static_cast<std::uint16_t>(library.images.size())});
  binary.point(8, record);
  for (const Index index : library.images) {
    const DeviceImage image = metadata(script, script.images[index]);
    const std::string code = builder.code(script, script.images[index]);
    binary.set(record, std::array<std::uint8_t, 3>{3, 0, 8});
    binary.point(record + 8, binary.add(image.target.triple));
    const std::size_t codeAt = binary.add(code);
    binary.point(record + 32, codeAt);
    binary.point(record + 40, codeAt + code.size());
    const std::size_t entries = binary.reserve(image.kernels.size() * entrySize);
    binary.point(record + 48, entries);
    binary.point(record + 56, entries + (image.kernels.size() * entrySize));
    for (std::size_t i = 0; i < image.kernels.size(); ++i)
      binary.point(entries + (i * entrySize) + 24, binary.add(image.kernels[i].name));
    record += imageSize;
  }
  return binary;
}

class LightLibraries final : public Libraries {
public:
  explicit LightLibraries(Parts parts) : parts_(parts), states_(parts.script.libraries.size()) {}

  const void *open(Index index) override {
    const model::Library &library = parts_.script.libraries[index];
    auto &[binary, range] = states_[index];
    if (binary.bytes.empty())
      binary = library.descriptor ? descriptor(parts_.script, library, parts_.builder)
                                  : Binary{parts_.builder.container(parts_.script, library), {}};
    const std::size_t size = binary.bytes.size();
    range = parts_.pages.map(size, parts_.pages.canReuse(size) &&
                                       parts_.chooser.yes(mock::Topic::Reuse, mock::Op::Map));
    binary.bytes.copy(range.start, size);
    for (const std::size_t at : binary.relocations)
      *reinterpret_cast<std::uintptr_t *>(range.start + at) +=
          reinterpret_cast<std::uintptr_t>(range.start);
    const On side(Side::Subject);
    parts_.subject.registerLibrary(range.start, size);
    return range.start;
  }

  void close(Index index) override {
    const LibraryPages::Range range = states_[index].range;
    {
      const On side(Side::Subject);
      parts_.subject.unregisterLibrary(range.start);
    }
    parts_.pages.unmap(range, parts_.script.libraries[index].name);
  }

private:
  struct State {
    Binary binary;
    LibraryPages::Range range;
  };

  Parts parts_;
  std::vector<State> states_;
};

} // namespace

std::unique_ptr<Libraries> Libraries::light(Parts parts) {
  return std::make_unique<LightLibraries>(parts);
}

} // namespace tenure::executor
