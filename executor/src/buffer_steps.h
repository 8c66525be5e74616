#pragma once

#include "command_steps.h"

namespace tenure::executor {

/// The steps on buffers and accessors. It notes what each accessor finds, and what becomes of the
/// host's memory under each buffer. `model::Buffers` checks that.
class BufferSteps {
public:
  using Object = Subject::Object;

  BufferSteps(CommandSteps::Parts parts, Subject &subject, CommandSteps &commands)
      : parts_(std::move(parts)), subject_(subject), commands_(commands) {}

  /// Does a step, given the objects that it uses. Returns what it makes.
  Object act(Index step, std::span<const Object *const> uses);
  /// Call it after each batch, once the subject's threads have settled.
  void noteMemory();

private:
  using Words = BufferSubject::Words;
  /// The scenario's handle to a buffer or a slice.
  class Handle;

  BufferSubject::Part partOf(Index step, const Object &handle) const;
  Object makeBuffer(Index step);
  Object submit(Index step, std::span<const Object *const> uses);
  Object peek(Index step, const BufferSubject::Place &place, const BufferSubject::Part &part);
  Object open(Index step, const Object &handle, Words &words);
  void close(Index step, Object &accessor, Words words);
  Object hold(Index step, const Object &handle);
  void read(Index step, Words words);
  void write(Index step, Words words) const;
  /// One of the buffer's handles or host accessors has gone, in step `by` or on a thread of its
  /// own.
  void release(Index buffer, Index by);

  CommandSteps::Parts parts_;
  Subject &subject_;
  CommandSteps &commands_;
  /// For each buffer, how many handles and host accessors it has.
  std::map<Index, std::size_t> holders_;
};

} // namespace tenure::executor
