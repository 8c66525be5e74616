// The container form: LLVM's OffloadBinary, with tenure's metadata among its strings.
// docs/fat-binaries.md describes the keys.
#include "binary/reading.h"

#include <llvm/Object/OffloadBinary.h>

#include <algorithm>
#include <bit>

namespace tenure {
namespace {

using binary::corrupt;
using llvm::object::OffloadBinary;

constexpr std::string_view metadataVersion = "1";
constexpr std::uint64_t maxStrings = 256;
constexpr std::uint32_t hasNoImage = 1;

/// One image's record. LLVM 22's reader knows only version 1, and trusts every offset.
class Entry {
public:
  Entry(std::string_view container, std::uint32_t version, std::uint64_t offset)
      : record(binary::load<OffloadBinary::Entry>(container, offset, "the record")) {
    if ((offset | record.StringOffset) % OffloadBinary::getAlignment() != 0)
      corrupt("an offset is not a multiple of 8");
    if (record.NumStrings > maxStrings)
      corrupt("an entry has ", record.NumStrings, " strings, more than the limit of ", maxStrings);
    // The offsets of a key and a value; and from version 2, the value's size.
    const std::size_t step = (version == 1 ? 2 : 3) * sizeof(std::uint64_t);
    const std::string_view table =
        binary::slice(container, record.StringOffset, record.NumStrings * step, "the string table");
    for (std::size_t at = 0; at < table.size(); at += step) {
      const auto field = [&](std::size_t index) {
        return binary::load<std::uint64_t>(table, at + (index * sizeof(std::uint64_t)), "a string");
      };
      const std::string_view key = terminated(container.substr(0, field(0) + maxKey), field(0));
      strings_.emplace_back(key, version == 1
                                     ? terminated(container, field(1))
                                     : binary::slice(container, field(1), field(2), "a value"));
    }
    image = binary::slice(container, record.ImageOffset, record.ImageSize, "the image");
  }

  /// Empty if there is no such key. Entries can share a value, so each reading is counted.
  std::string_view string(std::string_view key, binary::Budget &budget) const {
    const auto found = std::ranges::find(strings_, key, &Pair::first);
    return found == strings_.end() ? "" : budget.text(found->second);
  }

  OffloadBinary::Entry record;
  std::string_view image;

private:
  using Pair = std::pair<std::string_view, std::string_view>;
  static constexpr std::size_t maxKey = 1024;

  static std::string_view terminated(std::string_view bytes, std::uint64_t offset) {
    const std::size_t end = bytes.find('\0', offset);
    if (end == std::string_view::npos)
      corrupt("the string at offset ", offset, " does not end inside its entry or its limit");
    return bytes.substr(offset, end - offset);
  }

  std::vector<Pair> strings_;
};

/// Names, one a line; or trunk's table of them, which is told by the zeros in its count.
std::vector<std::string> readNames(std::string_view text, binary::Budget &budget) {
  std::vector<std::string> names;
  if (text.substr(0, sizeof(std::uint32_t)).find('\0') != std::string_view::npos) {
    using Place = std::array<std::uint32_t, 2>;
    const auto count = binary::load<std::uint32_t>(text, 0, "the number of symbols");
    for (std::size_t i = 0; i < count; ++i) {
      const auto [offset, size] =
          binary::load<Place>(text, sizeof count + (i * sizeof(Place)), "the symbol table");
      names.push_back(budget.symbol(binary::slice(text, offset, size, "a symbol's name")));
    }
    return names;
  }
  while (!text.empty())
    if (const std::string_view name = takeUntil(text, '\n'); !name.empty())
      names.push_back(budget.symbol(name));
  return names;
}

KernelTraits readTraits(std::string_view line, const std::string &kernel) {
  KernelTraits traits;
  while (!line.empty()) {
    std::string_view value = takeUntil(line, ' ');
    const std::string_view key = takeUntil(value, '=');
    const auto number = parseNumber<std::uint32_t>(value);
    const auto mask = parseNumber<std::uint64_t>(value, 16);
    if (key == "arguments" && number)
      traits.arguments = number;
    else if (key == "local" && number && *number <= limits::arguments)
      traits.localMemoryArgument = number;
    else if (key == "eliminated" && mask)
      traits.eliminated = *mask;
    else if (key == "asserts" && value.empty())
      traits.asserts = true;
    else
      corrupt("the metadata of kernel ", kernel, " has a bad item '", key, "'");
  }
  return traits;
}

std::string writeTraits(const KernelTraits &traits) {
  std::string line = traits.asserts ? "asserts " : "";
  if (traits.arguments)
    line += concat("arguments=", *traits.arguments, " ");
  if (traits.localMemoryArgument)
    line += concat("local=", *traits.localMemoryArgument, " ");
  if (traits.eliminated != 0)
    line += concat("eliminated=", llvm::Twine::utohexstr(traits.eliminated).str(), " ");
  if (!line.empty())
    line.pop_back();
  return line;
}

DeviceImage readImage(const Entry &entry, binary::Budget &budget) {
  const auto string = [&](std::string_view key) { return entry.string(key, budget); };
  const std::string_view version = string("tenure.version");
  if (!version.empty() && version != metadataVersion)
    corrupt("its metadata has version ", version, ", and only version 1 can be read");
  DeviceImage image;
  image.code = entry.image;
  image.target = {std::string(string("triple")), std::string(string("arch"))};
  if (image.target.arch.empty())
    image.target.arch = targetOf(image.code).arch;
  image.forSycl = entry.record.TheOffloadKind == llvm::object::OFK_SYCL ||
                  entry.record.TheOffloadKind == llvm::object::OFK_None;
  std::string_view metadata = string("tenure.kernels");
  const bool described = !metadata.empty();
  for (std::string &name : readNames(string("symbols"), budget)) {
    if (described && metadata.empty())
      corrupt("kernel ", name, " has no line of metadata");
    const KernelTraits traits = readTraits(takeUntil(metadata, '\n'), name);
    image.kernels.push_back({std::move(name), traits});
  }
  if (!metadata.empty())
    corrupt("it has metadata for more kernels than it names");
  image.exports = readNames(string("tenure.exports"), budget);
  image.imports = readNames(string("tenure.imports"), budget);
  image.globals = readNames(string("tenure.globals"), budget);
  image.deviceLibrary = string("tenure.device-library");
  return image;
}

std::string lines(const std::vector<std::string> &names) {
  std::string text;
  for (const std::string &name : names)
    text += name + '\n';
  return text;
}

llvm::object::ImageKind kindOf(const DeviceImage &image) {
  switch (formatOf(image.code)) {
  case ImageFormat::Ptx:
    return llvm::object::IMG_PTX;
  case ImageFormat::SpirV:
    return llvm::object::IMG_SPIRV;
  case ImageFormat::Bitcode:
    return llvm::object::IMG_Bitcode;
  default:
    return image.target.family() == Family::Nvidia ? llvm::object::IMG_Cubin
                                                   : llvm::object::IMG_Object;
  }
}

} // namespace

FatBinary readContainer(std::string_view bytes) {
  if (bytes.empty())
    corrupt("it is empty");
  if (std::bit_cast<std::uintptr_t>(bytes.data()) % OffloadBinary::getAlignment() != 0)
    corrupt("it does not start at a multiple of 8 bytes");
  FatBinary result;
  binary::Budget budget;
  while (!bytes.empty()) {
    if (!bytes.starts_with(binary::containerMagic))
      corrupt("an entry does not start with the bytes 10 FF 10 AD");
    const auto header = binary::load<OffloadBinary::Header>(bytes, 0, "the header");
    if (header.Version != 1 && header.Version != 2)
      corrupt("it has version ", header.Version, ", and only versions 1 and 2 can be read");
    const std::string_view container = binary::slice(bytes, 0, header.Size, "the entry");
    if (header.Size < sizeof header || header.Size % OffloadBinary::getAlignment() != 0)
      corrupt("an entry of ", header.Size, " bytes is too small, or not a multiple of 8");
    // Version 2 has the number of records where version 1 has the size of its only one.
    for (std::uint64_t i = 0; i < (header.Version == 1 ? 1 : header.EntrySize); ++i) {
      budget.image();
      const Entry entry(container, header.Version,
                        header.EntryOffset + (i * sizeof(OffloadBinary::Entry)));
      if (header.Version == 1 || (entry.record.Flags & hasNoImage) == 0)
        result.images.push_back(readImage(entry, budget));
      if (result.name.empty())
        result.name = entry.string("tenure.library", budget);
    }
    bytes.remove_prefix(container.size());
  }
  return result;
}

std::string writeContainer(const FatBinary &binary) {
  std::string bytes;
  for (const DeviceImage &image : binary.images) {
    std::string symbols;
    std::string traits;
    for (const KernelInfo &kernel : image.kernels) {
      symbols += kernel.name + '\n';
      traits += writeTraits(kernel.traits) + '\n';
    }
    const std::string exports = lines(image.exports);
    const std::string imports = lines(image.imports);
    const std::string globals = lines(image.globals);
    OffloadBinary::OffloadingImage entry;
    entry.TheImageKind = kindOf(image);
    entry.TheOffloadKind = image.forSycl ? llvm::object::OFK_SYCL : llvm::object::OFK_OpenMP;
    entry.Image = llvm::MemoryBuffer::getMemBuffer(image.code, "", false);
    const auto put = [&](const char *key, std::string_view value) {
      if (!value.empty())
        entry.StringData[key] = value;
    };
    put("triple", image.target.triple);
    put("arch", image.target.arch);
    put("symbols", symbols);
    put("tenure.version", metadataVersion);
    put("tenure.library", binary.name);
    put("tenure.kernels", traits);
    put("tenure.exports", exports);
    put("tenure.imports", imports);
    put("tenure.globals", globals);
    put("tenure.device-library", image.deviceLibrary);
    bytes += OffloadBinary::write(entry).str();
  }
  return bytes;
}

} // namespace tenure
