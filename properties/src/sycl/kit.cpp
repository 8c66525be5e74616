#include "sycl/kit.h"

#include "sycl_interpreter.h"
#include "tenure/error.h"
#include "tenure/models/probe.h"
#include "tenure/report/finding.h"
#include "tenure/report/output_file.h"

#include <fmt/core.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

namespace tenure::properties {
namespace {

struct OptionalPart {
  bool SyclParts::*has;
  const char *macro;
  const char *omission;
};

constexpr auto optionalParts = std::to_array<OptionalPart>({
    {&SyclParts::contexts, " -DTENURE_HAS_CONTEXTS",
     "the runtime cannot make a context, so each of a scenario's stands for the default one"},
    {&SyclParts::fills, " -DTENURE_HAS_FILLS",
     "the runtime has no queue::memset, so 'fill' is left out"},
    {&SyclParts::copies, " -DTENURE_HAS_COPIES",
     "the runtime has no queue::memcpy, so 'fetch' is left out"},
    {&SyclParts::polls, " -DTENURE_HAS_POLLS",
     "the runtime cannot tell an event's status, so 'poll' is left out"},
});

std::string macrosFor(const SyclParts &parts) {
  std::string macros;
  for (const OptionalPart &part : optionalParts)
    macros += parts.*part.has ? part.macro : "";
  return macros;
}

} // namespace

SyclKit::SyclKit(std::string compiler, std::string folder)
    : compiler_(std::move(compiler)), folder_(std::move(folder)) {
  for (const auto &[name, text] : syclInterpreterSources)
    report::writeWhole(folder_ + "/" + name, text);
  const std::string source = folder_ + "/interpreter.cpp", probe = folder_ + "/probe.cpp";
  if (compile(source, macrosFor(parts_), interpreter_))
    return;
  // A header may declare what the library lacks, so each part is linked too.
  if (!compile(probe, "", interpreter_))
    refuse("a program that makes a queue");
  for (const OptionalPart &part : optionalParts)
    parts_.*part.has = compile(probe, part.macro, interpreter_);
  if (!compile(source, macrosFor(parts_), interpreter_))
    refuse("the interpreter, which needs queues, events and unified shared memory");
}

std::vector<std::string> SyclKit::omissions() const {
  std::vector<std::string> all;
  for (const OptionalPart &part : optionalParts)
    if (!(parts_.*part.has))
      all.emplace_back(part.omission);
  return all;
}

const std::string &SyclKit::library(const model::Step &declaration, std::uint32_t tag) {
  const model::Names &kernels = declaration.image->kernels;
  std::string &path = libraries_[{declaration.library, kernels}];
  if (!path.empty())
    return path;
  std::string text = "#include <sycl/sycl.hpp>\n#include <vector>\n";
  for (std::size_t index = 0; index < kernels.size(); ++index)
    text += fmt::format(R"(
class Kernel{0:x};
extern "C" __attribute__((visibility("default"))) void
tenureLaunch{1}(sycl::queue &queue, const std::vector<sycl::event> &after, unsigned *words,
              unsigned value, std::vector<sycl::event> &done) {{
  done.push_back(queue.single_task<Kernel{0:x}>(after, [=] {{
    words[0] = {2}U;
    words[1] = {0}U;
    words[2] = value;
    words[3] = 0;
  }}));
}}
)",
                        model::probe::tag(kernels[index]), index, tag);
  const std::string stem = fmt::format("{}/library{:08x}", folder_, model::probe::tag(text));
  report::writeWhole(stem + ".cpp", text);
  if (!compile(stem + ".cpp", " -fPIC -shared", stem + ".so"))
    refuse("a library of kernels");
  return path = stem + ".so";
}

/// The source comes first, so that the user's libraries follow it.
bool SyclKit::compile(const std::string &source, const std::string &options,
                      const std::string &output) const {
  const std::string command =
      fmt::format(R"(set -- {} && compiler=$1 && shift && exec "$compiler" -g {} "$@"{} -o {})",
                  compiler_, report::shellWord(source), options, report::shellWord(output));
  std::filesystem::remove(log_);
  return llvm::sys::ExecuteAndWait(
             "/bin/sh", {"sh", "-c", command}, std::nullopt,
             {llvm::StringRef(), llvm::StringRef(log_), llvm::StringRef(log_)}) == 0;
}

void SyclKit::refuse(const char *what) const {
  const auto said = llvm::MemoryBuffer::getFile(log_);
  throw Error(Errc::CompileFailure, fmt::format("'{}' cannot build {}:\n{}", compiler_, what,
                                                said ? (*said)->getBuffer().rtrim().str() : ""));
}

} // namespace tenure::properties
