#include "gpu/gpu.h"

#include "tenure/executor/prebuilt.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace tenure::executor {
namespace {

namespace probe = model::probe;

/// How many kernels the probe has, and how many globals.
constexpr std::size_t slots = 8;

/// Tells one kernel whose it is: its image, itself, its callees, and a bit for each of its globals.
using Stamp = std::array<std::uint32_t, 4>;
constexpr std::size_t fields = slots * Stamp().size();

/// What a field of the stamps is compiled as. SPIR-V keeps constants apart, so each is found alone.
std::uint32_t blank(std::size_t field) { return probe::tag(fmt::format("field {}", field)); }

std::uint32_t calleesOf(const mock::LightObjectFile &unit,
                        std::span<const mock::LightObjectFile> units) {
  std::uint32_t callees = 0;
  for (const std::string &function : unit.imports)
    callees =
        probe::fold(callees, std::ranges::find_if(units, [&](const mock::LightObjectFile &each) {
                               return std::ranges::count(each.exports, function) != 0;
                             })->tag);
  return callees;
}

std::size_t nextSlot(std::size_t &used) {
  if (used == slots)
    throw Error(
        Errc::Unsupported,
        fmt::format("a program is past the limit of {0} kernels and {0} globals for a GPU", slots));
  return used++;
}

} // namespace

DeviceCode probeCode() {
  std::string blanks;
  for (std::size_t field = 0; field < fields; ++field)
    blanks += fmt::format("{}u, ", blank(field));
  std::string globals;
  std::string additions;
  std::string kernels;
  for (std::size_t slot = 0; slot < slots; ++slot) {
    globals += fmt::format("TENURE_GLOBAL(unsigned, global{}, {}u);\n", slot, probe::initialGlobal);
    additions += fmt::format(
        "  if (stamp.globals & 1u << {0}) __atomic_fetch_add(&global{0}, 1u, __ATOMIC_RELAXED);\n",
        slot);
    kernels += fmt::format(
        "TENURE_KERNEL(probe{0}, Result *result; unsigned local, spare, input; Asserts *asserts;) "
        "{{ act({0}, result, local * {1}u + spare * {2}u + input * {3}u, input % 2 ? asserts : 0); "
        "}}\n",
        slot, probe::value(1, 0, 0), probe::value(0, 1, 0), probe::value(0, 0, 1));
  }
  return {"probe", fmt::format(R"(
struct Result {{ unsigned image, kernel, value, callees; }};
struct Asserts {{ unsigned failed; char message[252]; }};
struct Stamp {{ unsigned image, kernel, callees, globals; }};
struct Stamps {{ Stamp of[{}]; }};
TENURE_GLOBAL(Stamps, stamps, {});
{}
[[gnu::always_inline]] inline void act(unsigned slot, Result *result, unsigned value, Asserts *failing) {{
  const Stamp &stamp = stamps.of[slot];
{}
  if (failing) {{ failing->failed = 1; failing->message[0] = '!'; }}
  *result = {{stamp.image, stamp.kernel, value, stamp.callees}};
}}
{})",
                               slots, blanks, globals, additions, kernels)};
}

Gpu::Gpu(const Setup &setup) : driver_(setup.gpu()) {
  const DeviceInfo first = check(driver_->devices(), "list the GPUs").at(0);
  device_ = first.handle;
  probe_ = probeCode().get(first.compileTarget, setup.settings);
  for (std::size_t field = 0; field < fields; ++field) {
    const auto bytes = std::bit_cast<std::array<char, 4>>(blank(field));
    const std::string_view wanted(bytes.data(), bytes.size());
    if (fieldsAt_.emplace_back(probe_.find(wanted)) == std::string::npos ||
        fieldsAt_.back() != probe_.rfind(wanted))
      throw Error(Errc::Unsupported, "the probe for " + first.compileTarget.name() +
                                         " does not keep its data as plain bytes");
  }
  context_ = check(driver_->createContext({&device_, 1}), "make a context on the GPU");
}

Gpu::~Gpu() {
  for (const MemoryHandle page : pages_)
    std::ignore = driver_->free(context_, page);
  std::ignore = driver_->destroyContext(context_);
  std::ignore = driver_->shutDown();
}

ProbeImage Gpu::translate(std::span<const mock::LightObjectFile> units) const {
  ProbeImage image{probe_, {}};
  std::size_t kernels = 0;
  std::size_t globals = 0;
  for (const mock::LightObjectFile &unit : units) {
    std::uint32_t own = 0;
    for (const std::string &global : unit.globals) {
      const std::size_t slot = nextSlot(globals);
      own |= 1U << slot;
      image.symbols.push_back({global, fmt::format("global{}", slot), SymbolKind::Global, {}});
    }
    for (const auto &[symbol, tag, traits] : unit.kernels) {
      if (std::ranges::count(image.symbols, symbol, &ProbeImage::Symbol::light) != 0)
        continue; // Of two definitions, a link takes the first.
      const std::size_t slot = nextSlot(kernels);
      std::size_t field = slot * Stamp().size();
      for (const std::uint32_t value : Stamp{unit.tag, tag, calleesOf(unit, units), own})
        std::memcpy(&image.code[fieldsAt_[field++]], &value, sizeof value);
      image.symbols.push_back(
          {symbol, kernelSymbol(fmt::format("probe{}", slot)), SymbolKind::Kernel, traits});
    }
  }
  return image;
}

model::ProbeResult *Gpu::borrowResult() {
  constexpr std::size_t onPage = 256;
  if (spareResults_.empty()) {
    pages_.push_back(check(
        driver_->allocate(context_, device_, MemoryKind::Host, onPage * sizeof(model::ProbeResult)),
        "allocate memory for kernels' results"));
    for (std::size_t i = 0; i < onPage; ++i)
      spareResults_.push_back(static_cast<model::ProbeResult *>(pages_.back().address) + i);
  }
  model::ProbeResult *result = spareResults_.back();
  spareResults_.pop_back();
  *result = {};
  return result;
}

} // namespace tenure::executor
