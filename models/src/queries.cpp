// The model of the steps that change nothing: questions, and calls that must be refused.
#include "model_state.h"

#include <fmt/format.h>

#include <algorithm>

namespace tenure::model {

void ModelState::checkKernelNames(std::vector<Index> expected) const {
  if (!seen().objection.empty())
    violate(Rule::WrongAnswer, "{}", seen().objection);
  std::ranges::sort(expected);
  expected.erase(std::ranges::unique(expected).begin(), expected.end());
  if (seen().kernels == expected)
    return;
  const auto listed = [&](const std::vector<Index> &symbols) {
    std::vector<std::string> names;
    names.reserve(symbols.size());
    for (const Index symbol : symbols)
      names.push_back(symbol == none ? "an unknown one" : script().symbols[symbol].name);
    return fmt::format("[{}]", fmt::join(names, ", "));
  };
  violate(Rule::WrongAnswer, "the kernels are given as {}, but are {}", listed(seen().kernels),
          listed(expected));
}

void ModelState::inspect() {
  const Index object = action().uses[0];
  const Action &maker = action(object);
  const bool needsDriver = maker.made == ObjectKind::Context || maker.made == ObjectKind::Queue ||
                           maker.made == ObjectKind::Memory;
  mustNotWait();
  if (exited_ && needsDriver)
    return mustFail(Rule::AfterShutdown, "the runtime has shut down");
  if ((exited_ && maker.made == ObjectKind::Kernel && seen().cause == Cause::ShutDown) ||
      !mustWork())
    return;
  std::vector<Index> expected;
  const auto addKernelsOf = [&](LoadedImage root) {
    for (const Image::Kernel &kernel : image(root).kernels)
      expected.push_back(kernel.symbol);
  };
  if (maker.made == ObjectKind::ObjectBundle) {
    const LoadedImage root = unbuiltBundles_.at(object).inputs.front();
    addKernelsOf(root);
    if (const bool linkable = maker.step.verb == Verb::Compile || image(root).isObjectFile();
        seen().linkable.value_or(linkable) != linkable)
      violate(Rule::WrongAnswer, "bundle {} is wrong about whether it can be linked",
              nameOf(object));
  } else if (maker.made == ObjectKind::ExecutableBundle) {
    const ProgramState &program = programs_.at(programOf_.at(object));
    std::ranges::for_each(std::span(program.inputs).first(program.roots), addKernelsOf);
  } else if (maker.symbol != none) {
    expected.push_back(maker.symbol);
  }
  checkKernelNames(std::move(expected));
}

void ModelState::list() {
  if (!mustWork())
    return;
  std::vector<Index> expected;
  for (Index symbol = 0; symbol < script().symbols.size(); ++symbol)
    if (script().symbols[symbol].kind == SymbolKind::Kernel && loaded_.definitions(symbol) != 0)
      expected.push_back(symbol);
  checkKernelNames(std::move(expected));
  if (const auto &lines = seen().sharedNames; lines && now_.alone) // It is a second question.
    checkSharedNames(*lines);
}

void ModelState::checkSharedNames(const std::vector<std::string> &lines) const {
  std::vector<std::string> expected;
  for (Index symbol = 0; symbol < script().symbols.size(); ++symbol) {
    std::vector<std::string_view> owners;
    for (const LoadedImage each : loaded_.imagesWith(symbol))
      if (owners.empty() || owners.back() != image(each).owner)
        owners.push_back(image(each).owner);
    if (script().symbols[symbol].kind == SymbolKind::Kernel && owners.size() > 1)
      expected.push_back(fmt::format("kernel {} is defined by {}", script().symbols[symbol].name,
                                     fmt::join(owners, " and ")));
  }
  if (!std::ranges::is_permutation(lines, expected))
    violate(Rule::WrongAnswer, "the shared names are given as [{}], but are [{}]",
            fmt::join(lines, "; "), fmt::join(expected, "; "));
}

void ModelState::misuse() {
  if (exited_ || now_.exits) // From then on, a free ignores its argument.
    return;
  if (!seen().objection.empty())
    violate(Rule::MissedError, "{}", seen().objection);
  if (seen().enqueues != 0)
    violate(Rule::MissedError, "a call that was refused, or had nothing to do, queued work");
  mustWork();
}

} // namespace tenure::model
