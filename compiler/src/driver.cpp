#include "tenure/compiler/driver.h"

#include "base/text.h"
#include "source_error.h"
#include "spirv_to_mock.h"
#include "steps.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>

namespace tenure::compiler {
namespace {

using Item = CommandLine::Item;

Words wordsOf(const Item &item) {
  if (item.kind == Item::Kind::Option || item.language == "none")
    return item.words;
  return {"-x", item.language, item.words[0], "-x", "none"};
}

/// For what makes no object from C++, clang alone does the work.
void passOn(Workspace &workspace, const CommandLine &line, const std::vector<Item> &items) {
  Words words = hostOptions(workspace, line);
  for (const Item &item : items)
    words += wordsOf(item);
  if (line.output)
    words += {"-o", *line.output};
  workspace.run("clang++", words);
}

void compileEach(Workspace &workspace, const CommandLine &line) {
  std::vector<Item> inputs = line.items;
  const auto options =
      std::erase_if(inputs, [](const Item &item) { return item.kind == Item::Kind::Option; });
  if (line.output && inputs.size() > 1)
    fail(Errc::InvalidArgument, "-o cannot name the objects of several sources");
  std::vector<Item> others;
  for (const Item &item : line.items) {
    if (item.kind != Item::Kind::Source) {
      others.push_back(item);
      continue;
    }
    const std::string object = line.output.value_or(
        std::filesystem::path(item.words[0]).filename().replace_extension(".o"));
    compile(workspace, line, item, object, object);
  }
  if (others.size() > options)
    passOn(workspace, line, others);
}

void build(Workspace &workspace, const CommandLine &line) {
  Words arguments;
  for (const Item &item : line.items) {
    if (item.kind == Item::Kind::Source)
      compile(workspace, line, item, arguments.emplace_back(workspace.path(".o")),
              line.output.value_or("a.out"));
    else
      arguments += wordsOf(item);
  }
  link(workspace, line, std::move(arguments));
}

} // namespace

int drive(std::span<const char *const> arguments) {
  // As a launcher of CMake's, it is given the project's own compiler first.
  if (arguments.size() >= 2 && std::string_view(arguments[0]) == "--in-place-of")
    arguments = arguments.subspan(2);
  try {
    if (arguments.size() == 3 && std::string_view(arguments[0]) == "--spirv-to-mock") {
      Workspace workspace;
      toolchain::writeFile(arguments[2],
                           translateForTheMock(workspace, toolchain::contents(arguments[1])));
      return 0;
    }
    const CommandLine line(arguments);
    Workspace workspace;
    const bool hasInput = std::ranges::any_of(line.items, [](const Item &item) {
      return item.kind != Item::Kind::Option && !item.language.ends_with("-header");
    });
    if (!hasInput || line.hasPrefix("-print-") ||
        line.has({"-E", "-M", "-MM", "-S", "-emit-llvm", "-fsyntax-only", "-###", "--help",
                  "--version"}))
      passOn(workspace, line, line.items);
    else if (line.has({"-c"}))
      compileEach(workspace, line);
    else
      build(workspace, line);
    return 0;
  } catch (const ToolFailed &stopped) {
    return stopped.status;
  } catch (const SourceError &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "tenure-c++: error: %s\n", error.what());
    return 1;
  }
}

} // namespace tenure::compiler
