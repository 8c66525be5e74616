// tenure-mutate FROM TO FOLDER... -- UNIT... -- FLAG...
//
// Copies the tree FROM to TO, with every mutant put into the sources in its FOLDERs, each behind a
// switch (switch.h). TO/mutants.list names them. The UNITs include those sources, and clang parses
// them with the FLAGs.
#include "mutator.h"

#include <clang/Frontend/ASTUnit.h>
#include <clang/Tooling/Tooling.h>

#include <fstream>
#include <iostream>
#include <span>
#include <sstream>

namespace tenure::mutant {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string contents(const fs::path &path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

/// Leaves a file that is up to date alone, so that it is not compiled again.
void update(const fs::path &path, const std::string &text) {
  fs::create_directories(path.parent_path());
  if (contents(path) != text && !(std::ofstream(path) << text << std::flush))
    throw std::runtime_error("cannot write " + path.string());
}

void mutate(const Words &paths, const Words &units, const Words &flags) {
  const fs::path from = fs::canonical(paths[0]), to = paths[1];
  MutatedFiles files;
  for (const fs::directory_entry &entry : fs::recursive_directory_iterator(from)) {
    const fs::path name = entry.path().lexically_relative(from);
    if (!entry.is_regular_file())
      continue;
    if (std::find(paths.begin() + 2, paths.end(), *name.begin()) != paths.end())
      files.try_emplace(entry.path(), name, contents(entry));
    else
      update(to / name, contents(entry));
  }
  for (const std::string &unit : units) {
    const auto parsed =
        clang::tooling::buildASTFromCodeWithArgs(contents(unit), flags, unit, TENURE_CLANG);
    if (!parsed || parsed->getDiagnostics().hasErrorOccurred())
      throw std::runtime_error("cannot parse " + unit);
    addMutants(parsed->getASTContext(), files);
  }
  Words list;
  for (const auto &[path, file] : files)
    update(to / path.lexically_relative(from), file.rewrite(list));
  update(to / "mutants.list", llvm::join(list, "\n") + "\n");
}

} // namespace
} // namespace tenure::mutant

int main(int count, char **arguments) try {
  std::vector<tenure::mutant::Words> groups(1);
  for (const std::string_view word : std::span(arguments + 1, arguments + count))
    word == "--" ? void(groups.emplace_back()) : void(groups.back().emplace_back(word));
  if (groups.size() != 3 || groups[0].size() < 3)
    throw std::runtime_error("it takes FROM TO FOLDER... -- UNIT... -- FLAG...");
  tenure::mutant::mutate(groups[0], groups[1], groups[2]);
} catch (const std::exception &error) {
  std::cerr << "tenure-mutate: " << error.what() << '\n';
  return 2;
}
