#include "tenure/report/symbolizer.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include <sys/stat.h>

namespace tenure::report {
namespace {

bool isOlder(const std::string &file, std::uint64_t unixNanoseconds) {
  struct stat status{};
  return stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         std::cmp_less_equal((status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec,
                             unixNanoseconds);
}

Frame frameOf(const std::string &place, const llvm::DILineInfo &info) {
  return {place, info.FunctionName == llvm::DILineInfo::BadString ? "" : info.FunctionName,
          info.Line != 0 ? std::filesystem::path(info.FileName).lexically_normal().string() : "",
          info.Line};
}

} // namespace

Symbolizer::Symbolizer() : llvm_(std::make_unique<llvm::symbolize::LLVMSymbolizer>()) {}
Symbolizer::~Symbolizer() = default;

const std::vector<Frame> &Symbolizer::resolve(const std::string &place) {
  std::vector<Frame> &frames = resolved[place];
  const auto [file, hex] = llvm::StringRef(place).rsplit("+0x");
  std::uint64_t offset = 0;
  if (frames.empty() && !hex.getAsInteger(16, offset) && isOlder(file.str(), trustedUntil_))
    if (auto found = llvm::expectedToOptional(llvm_->symbolizeInlinedCode(
            file.str(), {offset, llvm::object::SectionedAddress::UndefSection})))
      for (std::uint32_t i = 0; i < found->getNumberOfFrames(); ++i)
        frames.push_back(frameOf(place, found->getFrame(i)));
  if (frames.empty())
    frames.push_back({.place = place});
  return frames;
}

std::vector<Frame> Symbolizer::symbolize(std::span<const std::string> places) {
  std::vector<Frame> all;
  for (const std::string &place : places) {
    std::ranges::copy(resolve(place), std::back_inserter(all));
    if (all.back().function == "main")
      break;
  }
  return all;
}

} // namespace tenure::report
