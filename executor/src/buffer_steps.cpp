#include "buffer_steps.h"

#include "sides.h"
#include "tenure/models/buffer_uses.h"

#include <algorithm>

namespace tenure::executor {
namespace {

using model::Backing;
using model::cellWords;
using model::Verb;
using Words = BufferSubject::Words;

constexpr std::size_t bufferWords = model::bufferCells * cellWords;
/// What final data hold before the write-back, and all of a buffer's host memory after its end.
constexpr std::uint32_t unwritten = 0xB1A4B1A4, scrubbed = 0xDEADDEAD;

bool isAll(Words words, std::uint32_t value) {
  return std::ranges::count(words, value) == std::ssize(words);
}

std::vector<std::uint32_t> cellsIn(Words words) {
  std::vector<std::uint32_t> cells;
  for (; !words.empty(); words = words.subspan(cellWords)) {
    const bool same = isAll(words.first(cellWords), words.front());
    cells.push_back(same ? words.front() : model::tornCell);
  }
  return cells;
}

bool isAsMade(Words words, const model::Step &buffer) {
  for (std::size_t word = 0; word < words.size(); ++word)
    if (words[word] != initialValue(buffer, word / cellWords))
      return false;
  return true;
}

/// The two halves of a buffer's host memory.
Words under(model::BufferRecord &buffer) { return Words(buffer.memory).first(bufferWords); }
Words finalData(model::BufferRecord &buffer) { return Words(buffer.memory).last(bufferWords); }

} // namespace

class BufferSteps::Handle {
public:
  Handle(BufferSteps &steps, Index buffer, Object made)
      : object(std::move(made)), steps_(steps), buffer_(buffer) {
    ++steps.holders_[buffer];
  }
  Handle(const Handle &) = delete;
  Handle &operator=(const Handle &) = delete;

  ~Handle() {
    const On harness(Side::Harness);
    inSubject([&] { steps_.subject_.drop(object); });
    steps_.release(buffer_, steps_.parts_.choices.step());
  }

  Object object;

private:
  BufferSteps &steps_;
  Index buffer_;
};

BufferSubject::Part BufferSteps::partOf(Index step, const Object &handle) const {
  const model::Cells cells = parts_.script.actions[step].step.cells;
  return {static_cast<const Handle *>(handle.get())->object, cells.first * cellWords,
          cells.count * cellWords};
}

Subject::Object BufferSteps::act(Index step, std::span<const Object *const> uses) {
  switch (parts_.script.actions[step].step.verb) {
  case Verb::Buffer:
    return makeBuffer(step);
  case Verb::Slice: {
    const BufferSubject::Part part = partOf(step, *uses.front());
    Object made = inSubject([&] { return subject_.graph()->buffers().slice(part); });
    return std::make_shared<Handle>(*this, bufferOf(parts_.script, step), std::move(made));
  }
  case Verb::Access: {
    Words words;
    Object accessor = open(step, *uses.front(), words);
    parts_.state.scheduler.point({scheduler::PointKind::End}, &parts_.seen[step]);
    close(step, accessor, words);
    return nullptr;
  }
  case Verb::Hold:
    return hold(step, *uses.front());
  default:
    return submit(step, uses);
  }
}

Subject::Object BufferSteps::makeBuffer(Index step) {
  const model::Step &written = parts_.script.actions[step].step;
  model::BufferRecord &record = parts_.seen[step].buffer;
  record.memory.assign(2 * bufferWords, unwritten);
  for (std::size_t word = 0; word < bufferWords; ++word)
    record.memory[word] = initialValue(written, word / cellWords);
  const BufferSubject::Memory memory{
      written.backing != Backing::Nothing ? under(record).data() : nullptr,
      written.backing == Backing::Constant, written.flag ? finalData(record).data() : nullptr};
  Object made = inSubject([&] { return subject_.graph()->buffers().buffer(bufferWords, memory); });
  return std::make_shared<Handle>(*this, step, std::move(made));
}

Subject::Object BufferSteps::submit(Index step, std::span<const Object *const> uses) {
  const model::Step &written = parts_.script.actions[step].step;
  BufferSubject &buffers = subject_.graph()->buffers();
  const BufferSubject::Place place{*uses.front(), uses.subspan(written.verb == Verb::Move ? 3 : 2)};
  const BufferSubject::Part part = partOf(step, *uses[1]);
  commands_.noteCommand(step);
  if (written.verb == Verb::Store)
    return inSubject([&] { return buffers.store(place, part, written.number, written.flag); });
  if (written.verb == Verb::Move)
    return inSubject([&] { return buffers.move(place, part, partOf(step, *uses[2])); });
  if (written.verb == Verb::Peek)
    return peek(step, place, part);
  std::function<void(Words)> task = [this, step, rest = commands_.taskFor(step)](Words words) {
    const On harness(Side::Harness);
    read(step, words);
    write(step, words);
    rest();
  };
  return inSubject(
      [&] { return buffers.visit(place, part, written.number != 0, std::move(task)); });
}

Subject::Object BufferSteps::peek(Index step, const BufferSubject::Place &place,
                                  const BufferSubject::Part &part) {
  // A cell that was never written may hold anything, even an earlier case's mark. So each is new.
  static std::uint16_t peeks = 0;
  const std::uint32_t mark = 0xC0DE0000 + peeks++;
  std::vector<std::uint32_t> &memory = parts_.seen[step].buffer.memory;
  memory.assign(bufferUsesOf(parts_.script, step).front().cells.count * cellWords, mark);
  commands_.watchTransfer(step, [this, step, mark, &memory] {
    const bool done = std::ranges::count(memory, mark) == 0;
    if (done)
      read(step, memory);
    return done;
  });
  return inSubject([&] { return subject_.graph()->buffers().peek(place, part, memory.data()); });
}

Subject::Object BufferSteps::open(Index step, const Object &handle, Words &words) {
  const model::Step &written = parts_.script.actions[step].step;
  const BufferSubject::Part part = partOf(step, handle);
  Object accessor = inSubject([&] {
    return subject_.graph()->buffers().hostAccessor(part, written.number != 0, written.flag, words);
  });
  commands_.noteTransfers();
  parts_.seen[step].command.started = parts_.now();
  if (!written.flag)
    read(step, words);
  return accessor;
}

/// A host accessor writes last of all, so that a command which does not wait for it loses.
void BufferSteps::close(Index step, Object &accessor, Words words) {
  write(step, words);
  commands_.noteTransfers();
  parts_.seen[step].command.ended = parts_.now();
  inSubject([&] { subject_.drop(accessor); });
}

/// The accessor has a thread of its own, because those of one thread do not wait for each other.
Subject::Object BufferSteps::hold(Index step, const Object &handle) {
  Scheduler &scheduler = parts_.state.scheduler;
  model::CommandRecord &record = parts_.seen[step].command;
  const Index buffer = bufferOf(parts_.script, step);
  std::optional<std::exception_ptr> failure;
  const auto body = [&, this, step, buffer] {
    Words words;
    Object accessor;
    try {
      accessor = open(step, handle, words);
      ++holders_[buffer];
      failure.emplace();
    } catch (...) {
      failure = std::current_exception();
    }
    handOver(&parts_.seen[step].buffer);
    parts_.state.scheduler.notify(&parts_.seen[step].buffer);
    if (!accessor)
      return;
    commands_.standAtGate(step);
    close(step, accessor, words);
    release(buffer, model::none);
  };
  if (!commands_.startThread(body))
    throw std::bad_alloc();
  while (!failure)
    scheduler.wait(scheduler::Wait::Group, &parts_.seen[step].buffer);
  takeOver(&parts_.seen[step].buffer);
  if (*failure)
    std::rethrow_exception(*failure);
  return {&record, [this, step](void *) {
            const On harness(Side::Harness);
            commands_.open(step);
          }};
}

void BufferSteps::read(Index step, Words words) {
  model::Observation &seen = parts_.seen[step];
  seen.buffer.found = cellsIn(words);
  seen.value = words.front();
}

void BufferSteps::write(Index step, Words words) const {
  if (const std::uint32_t value = parts_.script.actions[step].step.number; value != 0)
    std::ranges::fill(words, value);
}

void BufferSteps::release(Index buffer, Index by) {
  if (--holders_.at(buffer) != 0)
    return;
  commands_.noteTransfers();
  const model::Step &made = parts_.script.actions[buffer].step;
  model::BufferRecord &record = parts_.seen[buffer].buffer;
  record.constantChanged = made.backing == Backing::Constant && !isAsMade(under(record), made);
  record.ended = parts_.now();
  record.endedIn = by;
  record.found = cellsIn(made.flag ? finalData(record) : under(record));
  record.changed =
      made.flag ? !isAll(finalData(record), unwritten) : !isAsMade(under(record), made);
  std::ranges::fill(record.memory, scrubbed); // As the program's next use of it would.
}

void BufferSteps::noteMemory() {
  for (const auto &[buffer, holders] : holders_) {
    const model::Step &made = parts_.script.actions[buffer].step;
    model::BufferRecord &record = parts_.seen[buffer].buffer;
    record.touched =
        record.ended != 0 ? !isAll(record.memory, scrubbed) : !isAll(finalData(record), unwritten);
    if (record.ended == 0 && made.backing == Backing::Constant)
      record.constantChanged = !isAsMade(under(record), made);
  }
}

} // namespace tenure::executor
