#include "probe_code.h"

#include "tenure/mock/light_image.h"
#include "tenure/toolchain.h"

#include <fmt/core.h>

#include <cctype>

namespace tenure::executor {
namespace {

namespace probe = model::probe;
using model::Index;

/// A C++ identifier that is no keyword, and that no other symbol has.
std::string identifier(const model::Symbol &symbol) {
  std::string text{"kfg"[static_cast<std::size_t>(symbol.kind)], '_'};
  for (const char c : symbol.name)
    if (std::isalnum(static_cast<unsigned char>(c)) != 0)
      text += c;
    else
      text += fmt::format("_{:02x}", c & 0xFF);
  return text;
}

std::vector<std::string> linkNames(const model::Script &script, std::span<const Index> symbols) {
  std::vector<std::string> names;
  names.reserve(symbols.size());
  for (const Index symbol : symbols)
    names.push_back(linkName(script.symbols[symbol]));
  return names;
}

std::string kernelSource(const model::Symbol &symbol, model::ProbeSignature traits,
                         std::uint32_t tag, std::string_view common) {
  return fmt::format(
      "TENURE_KERNEL({}, Result *result; {}{}unsigned input; {}) {{\n{}{}"
      "  *result = {{{}u, {}u, {} * {}u + {} * {}u + input * {}u, callees}};\n}}\n",
      identifier(symbol), traits.local ? "unsigned local; " : "",
      traits.eliminates ? "" : "unsigned spare; ", traits.asserts ? "Asserts *asserts;" : "",
      common,
      traits.asserts ? "  if (input % 2 != 0) { asserts->failed = 1; asserts->message[0] = '!'; }\n"
                     : "",
      tag, probe::tag(symbol.name), traits.local ? "local" : "0", probe::value(1, 0, 0),
      traits.eliminates ? "0" : "spare", probe::value(0, 1, 0), probe::value(0, 0, 1));
}

} // namespace

std::string linkName(const model::Symbol &symbol) {
  return symbol.kind == model::SymbolKind::Kernel ? kernelSymbol(identifier(symbol))
                                                  : identifier(symbol);
}

std::string lightCode(const model::Script &script, const model::Image &image) {
  mock::LightObjectFile unit{image.tag,
                             {},
                             linkNames(script, image.exports),
                             linkNames(script, image.imports),
                             linkNames(script, image.globals),
                             image.unbuildable};
  for (const auto &[symbol, traits] : image.kernels)
    unit.kernels.push_back(
        {linkName(script.symbols[symbol]), probe::tag(script.symbols[symbol].name), traits});
  return mock::writeUnit(unit);
}

std::string sourceCode(const model::Script &script, const model::Image &image) {
  std::string text = "struct Result { unsigned image, kernel, value, callees; };\n"
                     "struct Asserts { unsigned failed; char message[252]; };\n";
  if (image.unbuildable)
    text += "static_assert(false, \"the image does not build\");\n";
  std::string calls = "  unsigned callees = 0;\n";
  std::string additions;
  for (const std::string &name : linkNames(script, image.imports)) {
    text += fmt::format("TENURE_IMPORT unsigned {}();\n", name);
    calls += fmt::format("  callees = callees * {}u + {}();\n", probe::fold(1, 0), name);
  }
  for (const std::string &name : linkNames(script, image.exports))
    text += fmt::format("TENURE_EXPORT unsigned {}() {{ return {}u; }}\n", name, image.tag);
  for (const std::string &name : linkNames(script, image.globals)) {
    text += fmt::format("TENURE_GLOBAL(unsigned, {}, {}u);\n", name, probe::initialGlobal);
    additions += fmt::format("  ++{};\n", name);
  }
  // So that an image with no kernel needs its imports too.
  text += fmt::format("TENURE_EXPORT unsigned uses_{}() {{\n{}  return callees;\n}}\n", image.tag,
                      calls);
  for (const auto &[symbol, traits] : image.kernels)
    text += kernelSource(script.symbols[symbol], traits, image.tag, calls + additions);
  return text;
}

DeviceImage metadata(const model::Script &script, const model::Image &image) {
  constexpr std::uint32_t callSiteArguments = 3;
  DeviceImage described{.target = Target::named(image.target),
                        .exports = linkNames(script, image.exports),
                        .imports = linkNames(script, image.imports),
                        .globals = linkNames(script, image.globals),
                        .deviceLibrary = image.support ? image.owner : ""};
  for (const auto &[symbol, traits] : image.kernels)
    described.kernels.push_back(
        {linkName(script.symbols[symbol]),
         {.arguments = callSiteArguments + (traits.miscounts ? 1 : 0),
          .eliminated = traits.eliminates ? 0b010U : 0U,
          .localMemoryArgument = traits.local ? std::optional(1U) : std::nullopt,
          .asserts = traits.asserts}});
  if (image.listedTwice)
    described.kernels.push_back(described.kernels.front());
  return described;
}

} // namespace tenure::executor
