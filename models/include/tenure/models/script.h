// Steps with their names resolved: what the executor runs and the model judges.
#pragma once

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
enum class ObjectKind : std::uint8_t {
  Context,
  Queue,
  Id,
  ObjectBundle,
  ExecutableBundle,
  Kernel,
  Memory,
  Event
};

struct Symbol {
  SymbolKind kind;
  std::string name;
};

struct Image {
  struct Kernel {
    Index symbol;
    ProbeTraits traits;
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
  bool empty = false;

  const Kernel *kernel(Index symbol) const;
  bool isObjectFile() const { return !exports.empty() || !imports.empty(); }
};

struct Library {
  std::string name;
  /// In the order of its fat binary.
  std::vector<Index> images;
  bool descriptor = false;
};

struct Action {
  Step step;
  std::vector<Index> uses;
  Index symbol = none;
  Index library = none;
  /// The code that a `compile` or an `adopt` brings.
  Index image = none;
  /// The context that the step works in or makes, and the device there.
  Index context = none;
  std::uint8_t device = 0;
  ObjectKind made{};
  /// Steps of one parallel block share a number; `thread` is 0 outside blocks.
  std::uint32_t block = 0;
  std::uint8_t thread = 0;
};

/// A step that makes no sense where it stands.
struct Mistake : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Script {
public:
  /// Throws `Mistake`, after which the script must not be used.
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
  /// Who last changed a name inside a parallel block, so that other threads can be kept off it.
  struct Change {
    std::uint32_t block = 0;
    std::uint8_t thread = 0;

    bool racesWith(const Action &action) const {
      return action.thread != 0 && block == action.block && thread != action.thread;
    }
  };
  struct ObjectName {
    Index object;
    bool dropped = false;
    Change drop;
    /// The first use in the latest block that had one.
    Change use;
    bool freed = false;
  };
  struct LibraryName {
    /// An index into `libraries`, or `none` for a support image.
    Index library = none;
    std::vector<Index> supportImages;
    bool loaded = false, everLoaded = false;
    Change change, load;
    /// The threads that launch from it in `callersBlock`.
    std::uint64_t callers = 0;
    std::uint32_t callersBlock = 0;
  };

  void resolve(Action &action);
  void resolveWork(Action &action);
  void useMemoryOnQueue(Action &action);
  void letGo(Action &action);
  void declare(Action &action);
  void loadOrUnload(Action &action);
  void call(Action &action, SymbolKind kind);
  void expectRan(const Step &step) const;
  Index addSource(const Step &step);
  Index use(Action &action, std::size_t position, std::initializer_list<ObjectKind> kinds);
  void enter(Action &action, Index object);
  void make(Action &action, ObjectKind kind);
  LibraryName &library(const std::string &name);
  Index symbol(SymbolKind kind, const std::string &name, bool declares);
  std::vector<Index> addImages(const ImageSpec &spec, const std::string &owner,
                               std::size_t ordinal);

  std::unordered_map<std::string, ObjectName> objectNames_;
  std::unordered_map<std::string, LibraryName> libraryNames_;
  std::array<std::unordered_map<std::string, Index>, 3> symbolNames_;
  std::uint32_t exitBlock_ = 0, adoptBlock_ = 0;
};

} // namespace tenure::model
