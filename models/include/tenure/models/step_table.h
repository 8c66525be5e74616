// The one table of steps. The reader, the writer, the check of validity and the generator all
// follow it. docs/scenarios.md says what each step means, and docs/architecture.md how to add one.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tenure::model {

// clang-format off
enum class Verb : std::uint8_t {
  Cache, Capacity, Library, Image, Support,
  Load, Unload, Context, Queue, Launch, Wait, Drop,
  Id, Run, Bundle, Compile, Build, Link, Kernel, Adopt, Write, Read,
  Allocate, Free, Fill, Copy, Fetch, Call, Event, Poll, Await,
  Default, Prepare, Compute, Check, Inspect, List, Misuse,
  Ordered, Concurrent, Task, Gate, Transfer, Open, Join, Status,
  Buffer, Slice, Store, Peek, Move, Visit, Access, Hold,
  Exit, Fork, Recover,
  ExpectRan, ExpectError, ExpectPrograms, ExpectValue,
};

enum class ObjectKind : std::uint8_t {
  Context, Queue, Id, ObjectBundle, ExecutableBundle, Kernel, Memory, Event, GraphQueue, Command,
  Buffer, HostAccessor,
};

/// The generator switches each group of steps on or off for a whole case.
enum class StepGroup : std::uint8_t {
  Core, Unloads, Waits, Drops, Ids, Bundles, Links, Adoption, Globals, Allocations, Callbacks,
  Events, Defaults, Queries, Graph, Buffers, Exits, Forks, Recovery, Count,
};
// clang-format on

/// What follows a keyword.
enum class Operand : std::uint8_t {
  None,
  Made,         ///< The name of the object that the step makes.
  Use,          ///< An object.
  Uses,         ///< One or more objects.
  KernelName,   ///< A kernel of some library.
  BundleKernel, ///< A kernel of the bundle that the step uses.
  GlobalName,
  LibraryNameRules,
  Caller, ///< The library whose code does the step.
  Target,
  Text,
  Device,
  Devices,
  Number,
  Policy,
  MemoryKind,
  Backing, ///< What a buffer is made over.
  Cells,   ///< The first and the last cell of a part of a buffer.
  Value,   ///< What the step writes to a buffer. It is not 0.
  Flag,    ///< Nothing: the keyword alone sets the step's flag.
  Failing, ///< A flag that trips the kernel's assert.
  IfIdle,  ///< A flag that keeps the step from being the caller's own bug.
  PastEnd, ///< A flag that makes the step's range one that must be refused.
  Images,  ///< The description of a library's image.
  Source,  ///< The same, of source text.
};

constexpr bool isFlag(Operand operand) {
  return operand == Operand::Flag || operand == Operand::Failing || operand == Operand::IfIdle ||
         operand == Operand::PastEnd;
}

/// A keyword, then an operand. Either may be missing.
struct Clause {
  std::string_view keyword{};
  Operand operand = Operand::None;
  /// What the object may be. Without a `kind`, it may be anything.
  std::optional<ObjectKind> kind{}, otherKind{};
  bool optional = false;
  /// What it may not be: this kind, or a later one.
  std::optional<ObjectKind> except{};

  constexpr bool accepts(ObjectKind given) const {
    return kind ? given == kind || given == otherKind : !except || given < *except;
  }
};

struct StepInfo {
  enum Trait : std::uint16_t {
    Declaration = 1 << 0, ///< A library, an image or a setting. Nothing runs.
    Expectation = 1 << 1,
    Basic = 1 << 2, ///< Every subject can run it.
    OutsideBlocks = 1 << 3,
    Releases = 1 << 4, ///< It gives up the scenario's handle to the object that it names.
    EndsWithWait = 1 << 5,
    Launches = 1 << 6,   ///< `expect ran` can follow it.
    ReadsValue = 1 << 7, ///< `expect value` can follow it.
    /// It takes effect at no single moment, so the model checks it at the end of its block.
    Unordered = 1 << 8,
    /// Only a subject with a command graph can run it.
    OfGraph = 1 << 9,
    UsesBuffer = 1 << 10, ///< It makes an accessor.
  };
  /// How often the generator picks the step while `group` is on. The last such group decides.
  struct Weight {
    StepGroup group{};
    std::uint8_t weight = 0;
  };

  /// The step works in the context of the last clause that uses an object. Unused ones are empty.
  Clause clauses[7]{};
  unsigned traits = 0;
  Weight weights[4]{};

  constexpr bool is(Trait trait) const { return (traits & trait) != 0; }
  /// Whether the executor has something to do for it.
  constexpr bool acts() const { return !is(Declaration) && !is(Expectation); }
  constexpr bool has(Operand operand) const {
    bool found = false;
    for (const Clause &clause : clauses)
      found = found || clause.operand == operand;
    return found;
  }
};

namespace table {

using enum Operand;
using enum ObjectKind;
using enum StepGroup;
using enum StepInfo::Trait;

constexpr Clause maybe(std::string_view keyword, Operand operand) {
  return {.keyword = keyword, .operand = operand, .optional = true};
}
inline constexpr Clause from = maybe("from", Caller), onDevice = maybe("on", Device),
                        failing = maybe("failing", Failing), onQueue{"on", Use, Queue},
                        inContext{"in", Use, Context}, pastEnd = maybe("past-end", PastEnd),
                        inParts = maybe("in-parts", Flag);

// clang-format off
inline constexpr Clause inOrder = maybe("in-order", Flag), throwing = maybe("throwing", Flag),
                        onGraph{"on", Use, GraphQueue}, after{"after", Uses, Command, {}, true},
                        cells = maybe("cells", Cells), writing = maybe("with", Value),
                        noInit = maybe("no-init", Flag);
inline constexpr unsigned accessing = OfGraph | Unordered | UsesBuffer;

/// A switch, so that a verb without a row does not compile.
constexpr StepInfo row(Verb verb) { // NOLINT(readability-function-size): it is a table.
  switch (verb) {
  case Verb::Cache:    return {{{"cache", Policy}}, Declaration};
  case Verb::Capacity: return {{{"capacity", Number}}, Declaration};
  case Verb::Library:  return {{{"library", LibraryNameRules}, {"", Images}}, Declaration | Basic};
  case Verb::Image:    return {{{"image"}, {"of", LibraryNameRules}, {"", Images}}, Declaration | Basic};
  case Verb::Support:  return {{{"support", LibraryNameRules}, {"", Images}}, Declaration};

  case Verb::Load:     return {{{"load", LibraryNameRules}}, Basic, {{Core, 14}}};
  case Verb::Unload:   return {{{"unload", LibraryNameRules}}, Basic, {{Unloads, 11}}};
  case Verb::Context:  return {{{"context", Made, Context}, {"on", Devices}}, Basic, {{Core, 5}}};
  case Verb::Queue:    return {{{"queue", Made, Queue}, inContext, onDevice},
                               Basic, {{Core, 8}, {Events, 20}}};
  case Verb::Launch:   return {{{"launch", KernelName}, from, onQueue, failing},
                               Basic | Launches, {{Core, 30}}};
  case Verb::Wait:     return {{{"wait", Use, Queue, Event}},
                               Basic | EndsWithWait | Unordered, {{Waits, 10}, {Events, 14}}};
  case Verb::Drop:     return {{{"drop", Use}}, Basic | Releases | Unordered, {{Drops, 12}}};

  case Verb::Id:       return {{{"id", Made, Id}, {"of", KernelName}}, 0, {{Ids, 6}}};
  case Verb::Run:      return {{{"run", Use, Kernel, Id}, onQueue, failing},
                               Launches, {{Ids, 12}, {Bundles, 16}, {Links, 16}, {Adoption, 12}}};
  case Verb::Bundle:   return {{{"bundle", Made, ObjectBundle}, {"of", KernelName}, from, inContext,
                                onDevice}, 0, {{Bundles, 12}, {Links, 8}}};
  case Verb::Compile:  return {{{"compile", Made, ObjectBundle}, inContext, onDevice, {"", Source}},
                               0, {{Links, 6}}};
  case Verb::Build:    return {{{"build", Made, ExecutableBundle}, {"from", Use, ObjectBundle}},
                               0, {{Bundles, 12}, {Links, 6}}};
  case Verb::Link:     return {{{"link", Made, ExecutableBundle}, {"from", Uses, ObjectBundle}},
                               0, {{Links, 10}}};
  case Verb::Kernel:   return {{{"kernel", Made, Kernel}, {"of", BundleKernel},
                                {"in", Use, ExecutableBundle}}, 0, {{Bundles, 14}, {Links, 14}}};
  case Verb::Adopt:    return {{{"adopt", Made, Kernel}, inContext, onDevice,
                                maybe("borrowed", Flag)}, 0, {{Adoption, 6}}};
  case Verb::Write:    return {{{"write", Number}, {"to", GlobalName}, from, onQueue, pastEnd},
                               EndsWithWait, {{Globals, 8}}};
  case Verb::Read:     return {{{"read", GlobalName}, from, onQueue, pastEnd},
                               EndsWithWait | ReadsValue, {{Globals, 14}}};

  case Verb::Allocate: return {{{"allocate", Made, Memory}, inContext, onDevice,
                                maybe("as", MemoryKind), maybe("aligned", Flag)},
                               0, {{Allocations, 12}}};
  case Verb::Free:     return {{{"free", Use, Memory}, maybe("if-idle", IfIdle)},
                               Releases | Unordered, {{Allocations, 10}}};
  case Verb::Fill:     return {{{"fill", Use, Memory}, {"with", Number}, onQueue, inParts},
                               0, {{Allocations, 14}}};
  case Verb::Copy:     return {{{"copy", Use, Memory}, {"to", Use, Memory}, onQueue, inParts},
                               0, {{Allocations, 8}}};
  case Verb::Fetch:    return {{{"fetch", Use, Memory}, onQueue},
                               EndsWithWait | ReadsValue, {{Allocations, 10}}};
  case Verb::Call:     return {{{"call"}, onQueue}, 0, {{Callbacks, 12}}};
  case Verb::Event:    return {{{"event", Made, Event}, {"of", Use, Queue}}, 0, {{Events, 14}}};
  case Verb::Poll:     return {{{"poll", Use, Event}}, Unordered, {{Events, 6}}};
  case Verb::Await:    return {{{"await", Use, Event}, onQueue}, 0, {{Events, 14}}};

  case Verb::Default:  return {{{"default", Made, Context}, {"on", Device}}, 0, {{Defaults, 10}}};
  case Verb::Prepare:  return {{{"prepare", Made, Kernel}, {"of", KernelName}, from, onQueue},
                               0, {{Ids, 8}}};
  case Verb::Compute:  return {{{"compute", Use, Memory}, {"with", KernelName}, from, onQueue},
                               0, {{Allocations, 8}}};
  case Verb::Check:    return {{{"check", Use, Queue}},
                               EndsWithWait | Unordered, {{Queries, 2}, {Events, 3}}};
  case Verb::Inspect:  return {{{.keyword = "inspect", .operand = Use, .except = Event}},
                               0, {{Queries, 14}}};
  case Verb::List:     return {{{"list"}}, 0, {{Queries, 4}}};
  case Verb::Misuse:   return {{{"misuse", Use, Memory}, onQueue}, 0, {{Allocations, 1}}};

  case Verb::Ordered:  return {{{"ordered", Made, GraphQueue}, inContext, onDevice, inOrder},
                               OfGraph, {{Graph, 30}}};
  case Verb::Concurrent: return {{{"concurrent", Made, GraphQueue}, inContext, onDevice, inOrder},
                               OfGraph, {{Graph, 30}}};
  case Verb::Task:     return {{{"task", Made, Command}, onGraph, throwing, after},
                               OfGraph | Unordered, {{Graph, 50}}};
  case Verb::Gate:     return {{{"gate", Made, Command}, onGraph, throwing, after},
                               OfGraph | Unordered, {{Graph, 30}}};
  case Verb::Transfer: return {{{"transfer", Made, Command}, onGraph, after},
                               OfGraph | Unordered, {{Graph, 70}}};
  case Verb::Open:     return {{{"open", Use, Command}}, OfGraph | Unordered, {{Graph, 20}}};
  case Verb::Join:     return {{{"join", Use, Command, GraphQueue}},
                               OfGraph | Unordered, {{Graph, 30}}};
  case Verb::Status:   return {{{"status", Use, Command}}, OfGraph | Unordered, {{Graph, 20}}};

  case Verb::Buffer:   return {{{"buffer", Made, Buffer}, maybe("over", Backing), writing,
                                maybe("final-data", Flag)}, OfGraph | Unordered, {{Buffers, 30}}};
  case Verb::Slice:    return {{{"slice", Made, Buffer}, {"of", Use, Buffer}, cells},
                               OfGraph | Unordered, {{Buffers, 15}}};
  case Verb::Store:    return {{{"store", Made, Command}, onGraph, {"to", Use, Buffer}, cells,
                                {"with", Value}, maybe("keeping", Flag), after},
                               accessing, {{Buffers, 110}}};
  case Verb::Peek:     return {{{"peek", Made, Command}, onGraph, {"at", Use, Buffer}, cells, after},
                               accessing | ReadsValue, {{Buffers, 70}}};
  case Verb::Move:     return {{{"move", Made, Command}, onGraph, {"from", Use, Buffer},
                                {"to", Use, Buffer}, cells, after}, accessing, {{Buffers, 50}}};
  case Verb::Visit:    return {{{"visit", Made, Command}, onGraph, {"to", Use, Buffer}, cells,
                                writing, throwing, after}, accessing | ReadsValue, {{Buffers, 50}}};
  case Verb::Access:   return {{{"access", Use, Buffer}, cells, writing, noInit},
                               accessing | ReadsValue, {{Buffers, 50}}};
  case Verb::Hold:     return {{{"hold", Made, HostAccessor}, {"of", Use, Buffer}, cells, writing,
                                noInit}, accessing | ReadsValue, {{Buffers, 20}}};

  case Verb::Exit:     return {{{"exit"}, {"on", Use, GraphQueue, {}, true}},
                               Unordered, {{Exits, 2}}};
  case Verb::Fork:     return {{{"fork"}}, OutsideBlocks | Unordered, {{Forks, 2}}};
  case Verb::Recover:  return {{{"recover"}}, Basic | Unordered, {{Recovery, 2}}};

  case Verb::ExpectRan:      return {{{"expect"}, {"ran", LibraryNameRules}, maybe("for", Target)},
                                     Expectation | Basic};
  case Verb::ExpectError:    return {{{"expect"}, {"error"}, maybe("naming", Text)},
                                     Expectation | Basic};
  case Verb::ExpectPrograms: return {{{"expect"}, {"programs", Number}},
                                     Expectation | Basic | OutsideBlocks};
  case Verb::ExpectValue:    return {{{"expect"}, {"value", Number}}, Expectation | Basic};
  }
  return {};
}
// clang-format on

consteval std::size_t rowCount() {
  std::size_t count = 0;
  while (!row(static_cast<Verb>(count)).clauses[0].keyword.empty())
    ++count;
  return count;
}

} // namespace table

/// Indexed by `Verb`.
inline constexpr auto stepTable = [] {
  std::array<StepInfo, table::rowCount()> rows;
  for (std::size_t verb = 0; verb < rows.size(); ++verb)
    rows[verb] = table::row(static_cast<Verb>(verb));
  return rows;
}();

constexpr const StepInfo &info(Verb verb) { return stepTable[static_cast<std::size_t>(verb)]; }

} // namespace tenure::model
