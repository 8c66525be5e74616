// Steps with their names resolved: what the executor runs and the model checks.
#pragma once

#include "tenure/models/name_rules.h"
#include "tenure/models/probe.h"
#include "tenure/models/step.h"

#include <array>
#include <optional>
#include <stdexcept>
#include <unordered_map>
#include <utility>

namespace tenure::model {

/// A position in one of a script's lists. An object is known by the index of the step that made it.
using Index = std::uint32_t;
inline constexpr Index none = UINT32_MAX;

enum class SymbolKind : std::uint8_t { Kernel, Function, Global };

struct Symbol {
  SymbolKind kind;
  std::string name;
};

/// Device code for one target.
struct Image {
  struct Kernel {
    Index symbol;
    ProbeSignature traits;
  };

  /// The library, support image or object that it belongs to.
  std::string owner;
  std::string_view target;
  std::uint32_t tag = 0;
  /// Sorted by symbol.
  std::vector<Kernel> kernels;
  std::vector<Index> exports, imports, globals;
  bool support = false;
  bool unbuildable = false;
  bool empty = false, listedTwice = false, badCode = false;

  const Kernel *kernel(Index symbol) const;
  bool isObjectFile() const { return !exports.empty() || !imports.empty(); }
};

struct Library {
  std::string name;
  /// In the order of its fat binary.
  std::vector<Index> images;
  bool descriptor = false;
};

/// A step, with what its names stand for.
struct Action {
  Step step;
  std::vector<Index> uses;
  Index symbol = none;
  Index library = none;
  /// The code that a `compile` or an `adopt` brings.
  Index image = none;
  /// The context that the step works in or makes, and the device there. A platform's default
  /// context is known by the first step that asks for it, even if that step fails.
  Index context = none;
  std::uint8_t device = 0;
  ObjectKind made{};
  std::uint32_t block = 0;
  std::uint8_t thread = 0;

  StepPosition place() const { return {block, thread}; }
  bool makesPageable() const {
    return step.verb == Verb::Allocate && step.number == pageableMemory;
  }
};

/// A step that is not valid where it stands.
struct InvalidStep : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The actions of a scenario, and the symbols, images and libraries that they refer to.
class Script {
public:
  /// Throws `InvalidStep`, after which the script must not be used.
  void add(Step step, std::uint32_t block = 0, std::uint8_t thread = 0);
  /// Adds the steps that drop and unload what is left, and exit.
  void addTeardown();

  std::vector<Action> actions;
  std::vector<Symbol> symbols;
  std::vector<Image> images;
  std::vector<Library> libraries;
  /// From the `cache` and `capacity` steps, if there are any.
  std::optional<std::uint32_t> cacheLimit;
  std::uint32_t capacity = noLimit;

private:
  struct NamedObject {
    Index object;
    ObjectNameRules state;
  };
  struct NamedLibrary {
    /// An index into `libraries`, or `none` for a support image.
    Index library = none;
    std::vector<Index> supportImages;
    LibraryNameRules state;
  };

  void resolveCode(Action &action);
  void resolveUses(Action &action);
  void use(Action &action, const Clause &clause);
  void make(Action &action, ObjectKind kind);
  void declare(const Step &step);
  void expectRan(const Step &step) const;
  Index addSource(const Step &step);
  NamedLibrary &library(const std::string &name);
  Index symbol(SymbolKind kind, const std::string &name, bool declares);
  std::vector<Index> addImages(const ImageSpec &spec, const std::string &owner,
                               std::size_t ordinal);

  std::unordered_map<std::string, NamedObject> objectNames_;
  std::unordered_map<std::string, NamedLibrary> libraryNames_;
  std::array<std::unordered_map<std::string, Index>, 3> symbolNames_;
  std::unordered_map<std::string_view, Index> defaultContexts_;
  BlockRules blockRules_;
};

} // namespace tenure::model
