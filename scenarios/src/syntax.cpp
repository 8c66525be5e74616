#include "syntax.h"

namespace tenure::scenario::syntax {

std::span<const Form> forms() {
  using model::Verb;
  using enum Slot;
  constexpr Part from{"from", Library, true};
  constexpr Part on{"on", Use};
  constexpr Part in{"in", Use};
  constexpr Part device{"on", Device, true};
  constexpr Part failing{"failing", Flag, true};
  constexpr Part image{"", Image};
  static const std::vector<Form> table{
      {Verb::Cache, {{"cache", Policy}}},
      {Verb::Capacity, {{"capacity", Number}}},
      {Verb::Library, {{"library", Library}, image}},
      {Verb::Image, {{"image"}, {"of", Library}, image}},
      {Verb::Support, {{"support", Library}, image}},
      {Verb::Load, {{"load", Library}}},
      {Verb::Unload, {{"unload", Library}}},
      {Verb::Context, {{"context", Made}, {"on", Devices}}},
      {Verb::Queue, {{"queue", Made}, in, device}},
      {Verb::Launch, {{"launch", Symbol}, from, on, failing}},
      {Verb::Wait, {{"wait", Use}}},
      {Verb::Drop, {{"drop", Use}}},
      {Verb::Id, {{"id", Made}, {"of", Symbol}}},
      {Verb::Run, {{"run", Use}, on, failing}},
      {Verb::Bundle, {{"bundle", Made}, {"of", Symbol}, from, in, device}},
      {Verb::Compile, {{"compile", Made}, in, device, image}},
      {Verb::Build, {{"build", Made}, {"from", Use}}},
      {Verb::Link, {{"link", Made}, {"from", Uses}}},
      {Verb::Kernel, {{"kernel", Made}, {"of", Symbol}, in}},
      {Verb::Adopt, {{"adopt", Made}, in, device, {"borrowed", Flag, true}}},
      {Verb::Write, {{"write", Number}, {"to", Symbol}, from, on}},
      {Verb::Read, {{"read", Symbol}, from, on}},
      {Verb::Allocate, {{"allocate", Made}, in, device, {"as", MemoryKind, true}}},
      {Verb::Free, {{"free", Use}, {"if-idle", Flag, true}}},
      {Verb::Fill, {{"fill", Use}, {"with", Number}, on}},
      {Verb::Copy, {{"copy", Use}, {"to", Use}, on}},
      {Verb::Fetch, {{"fetch", Use}, on}},
      {Verb::Call, {{"call"}, on}},
      {Verb::Event, {{"event", Made}, {"of", Use}}},
      {Verb::Poll, {{"poll", Use}}},
      {Verb::Await, {{"await", Use}, on}},
      {Verb::Exit, {{"exit"}}},
      {Verb::Fork, {{"fork"}}},
      {Verb::Recover, {{"recover"}}},
      {Verb::ExpectRan, {{"expect"}, {"ran", Library}, {"for", Symbol, true}}},
      {Verb::ExpectError, {{"expect"}, {"error"}, {"naming", Symbol, true}}},
      {Verb::ExpectPrograms, {{"expect"}, {"programs", Number}}},
      {Verb::ExpectValue, {{"expect"}, {"value", Number}}},
  };
  return table;
}

} // namespace tenure::scenario::syntax
