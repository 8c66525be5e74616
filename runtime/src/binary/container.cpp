// The container form: LLVM's OffloadBinary, with tenure's metadata among its strings.
// docs/fat-binaries.md describes the keys.
#include "binary/reading.h"

#include <llvm/Object/OffloadBinary.h>

#include <bit>

namespace tenure {
namespace {

using binary::corrupt;
using llvm::object::OffloadBinary;

constexpr std::string_view metadataVersion = "1";
constexpr std::uint64_t maxStrings = 256;

void checkString(std::string_view entry, std::uint64_t offset) {
  if (entry.find('\0', offset) == std::string_view::npos)
    corrupt("the string at offset ", offset, " does not end inside its entry");
}

/// The first entry of `bytes`, with every offset checked, because LLVM 22 trusts them.
std::string_view checkedEntry(std::string_view bytes) {
  if (!bytes.starts_with(binary::containerMagic))
    corrupt("an entry does not start with the bytes 10 FF 10 AD");
  const auto header = binary::load<OffloadBinary::Header>(bytes, 0, "the header");
  if (header.Version != OffloadBinary::Version)
    corrupt("it has version ", header.Version, ", and only version 1 can be read");
  const std::string_view whole = binary::slice(bytes, 0, header.Size, "the entry");
  if (header.Size < sizeof(header) + sizeof(OffloadBinary::Entry))
    corrupt("an entry of ", header.Size, " bytes is too small");
  const auto entry = binary::load<OffloadBinary::Entry>(whole, header.EntryOffset, "the record");
  if ((header.Size | header.EntryOffset | entry.StringOffset) % OffloadBinary::getAlignment() != 0)
    corrupt("a size or an offset is not a multiple of 8");
  if (entry.NumStrings > maxStrings)
    corrupt("an entry has ", entry.NumStrings, " strings, more than the limit of ", maxStrings);
  using Pair = OffloadBinary::StringEntry;
  const std::string_view table =
      binary::slice(whole, entry.StringOffset, entry.NumStrings * sizeof(Pair), "the string table");
  for (std::size_t offset = 0; offset < table.size(); offset += sizeof(Pair)) {
    const auto pair = binary::load<Pair>(table, offset, "a string");
    checkString(whole, pair.KeyOffset);
    checkString(whole, pair.ValueOffset);
  }
  binary::slice(whole, entry.ImageOffset, entry.ImageSize, "the image");
  return whole;
}

std::vector<std::string> readNames(std::string_view text, binary::Budget &budget) {
  std::vector<std::string> names;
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

DeviceImage readImage(const OffloadBinary &entry, binary::Budget &budget) {
  const std::string_view version = entry.getString("tenure.version");
  if (!version.empty() && version != metadataVersion)
    corrupt("its metadata has version ", version, ", and only version 1 can be read");
  DeviceImage image;
  image.code = entry.getImage();
  image.target = {entry.getTriple().str(), entry.getArch().str()};
  if (image.target.arch.empty())
    image.target.arch = targetOf(image.code).arch;
  image.forSycl = entry.getOffloadKind() == llvm::object::OFK_SYCL ||
                  entry.getOffloadKind() == llvm::object::OFK_None;
  std::string_view metadata = entry.getString("tenure.kernels");
  const bool described = !metadata.empty();
  for (std::string &name : readNames(entry.getString("symbols"), budget)) {
    if (described && metadata.empty())
      corrupt("kernel ", name, " has no line of metadata");
    const KernelTraits traits = readTraits(takeUntil(metadata, '\n'), name);
    image.kernels.push_back({std::move(name), traits});
  }
  if (!metadata.empty())
    corrupt("it has metadata for more kernels than it names");
  image.exports = readNames(entry.getString("tenure.exports"), budget);
  image.imports = readNames(entry.getString("tenure.imports"), budget);
  image.globals = readNames(entry.getString("tenure.globals"), budget);
  image.deviceLibrary = entry.getString("tenure.device-library").str();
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
    budget.image();
    const std::string_view checked = checkedEntry(bytes);
    auto entry = OffloadBinary::create(llvm::MemoryBufferRef(checked, ""));
    if (!entry)
      corrupt(llvm::toString(entry.takeError()));
    result.images.push_back(readImage(**entry, budget));
    if (result.name.empty())
      result.name = (*entry)->getString("tenure.library").str();
    bytes.remove_prefix(checked.size());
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
