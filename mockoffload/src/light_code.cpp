#include "code.h"
#include "tenure/fat_binary.h"
#include "tenure/mock/light_image.h"

#include <algorithm>

namespace tenure::mock {
namespace {

namespace probe = model::probe;

class LightCode final : public Code {
public:
  explicit LightCode(std::string_view text) {
    for (LightObjectFile &unit : readUnits(text)) {
      if (unit.unbuildable)
        throw Error(Errc::CompileFailure, "the image does not build");
      std::ranges::sort(unit.kernels, {}, &LightObjectFile::Kernel::symbol);
      std::vector<std::uint32_t> globals(unit.globals.size(), probe::initialGlobal);
      units_.push_back({std::move(unit), std::move(globals)});
    }
    for (Loaded &loaded : units_)
      for (const std::string &function : loaded.unit.imports)
        loaded.callees = probe::fold(loaded.callees, exporter(function).tag);
  }

  Kernel kernel(const char *name) override {
    for (Loaded &loaded : units_) {
      const auto found = std::ranges::lower_bound(loaded.unit.kernels, name, std::less(),
                                                  &LightObjectFile::Kernel::symbol);
      if (found != loaded.unit.kernels.end() && found->symbol == name)
        return [&loaded, &kernel = *found](const Launch &launch) {
          return prepare(loaded, kernel, launch);
        };
    }
    return {};
  }

  std::span<std::byte> global(const char *name) override {
    for (Loaded &loaded : units_)
      for (std::size_t i = 0; i < loaded.globals.size(); ++i)
        if (loaded.unit.globals[i] == name)
          return std::as_writable_bytes(std::span(&loaded.globals[i], 1));
    return {};
  }

private:
  struct Loaded {
    LightObjectFile unit;
    std::vector<std::uint32_t> globals;
    std::uint32_t callees = 0;
  };

  const LightObjectFile &exporter(const std::string &function) const {
    for (const Loaded &loaded : units_)
      if (std::ranges::count(loaded.unit.exports, function) != 0)
        return loaded.unit;
    throw Error(Errc::LinkFailure, "undefined symbol: " + function);
  }

  static Result<std::function<void()>>
  prepare(Loaded &loaded, const LightObjectFile::Kernel &kernel, const Launch &launch) {
    const std::optional<ProbeArguments> unpacked = unpack(launch.arguments, kernel.traits);
    if (!unpacked)
      return Status{Errc::InvalidArgument, "the kernel takes other arguments than these"};
    return std::function<void()>([&loaded, tag = kernel.tag, given = *unpacked] {
      for (std::uint32_t &global : loaded.globals)
        ++global;
      if (given.asserts != nullptr && given.input % 2 != 0)
        *given.asserts = {1, "input % 2 == 0"};
      *given.result = {loaded.unit.tag, tag, probe::value(given.local, given.spare, given.input),
                       loaded.callees};
    });
  }

  std::vector<Loaded> units_;
};

} // namespace

std::unique_ptr<Code> loadLight(std::string_view units) {
  return std::make_unique<LightCode>(units);
}

} // namespace tenure::mock
