// A program with instrumented code: what becomes of an error in its use of memory, and where the
// search for its leaks starts.
#include "preload.h"

#include <charconv>
#include <fcntl.h>
#include <unistd.h>

namespace tenure::scheduler {
namespace {

void report(const MemoryError &error) {
  const Channel::Request &request = channel->request;
  const unsigned bit = Channel::bitOf(error.problem);
  if ((request.ignored & bit) != 0) {
    ++channel->result.ignored;
    return;
  }
  if ((request.noted & bit) != 0) {
    Channel::Note note{error.problem};
    error.message.copy(note.message.data(), note.message.size() - 1);
    if (channel->notes.add(note))
      return error.addTo(channel->stacks, channel->notes.items().size());
  }
  error.addTo(channel->stacks);
  hooks.scheduler->fail(error.problem, error.message);
}

/// The mappings that can be written, and are the process's own.
std::vector<AddressRange> privateMappings() {
  std::string text;
  std::array<char, 4096> chunk; // NOLINT(*-member-init)
  const int file = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  for (ssize_t size = 0; (size = ::read(file, chunk.data(), chunk.size())) > 0;)
    text.append(chunk.data(), static_cast<std::size_t>(size));
  close(file);
  std::vector<AddressRange> all;
  for (const char *line = text.data(), *end = line + text.size(); line < end;
       line = std::find(line, end, '\n') + 1) {
    AddressRange range{};
    line = std::from_chars(line, end, range.begin, 16).ptr;
    line = std::from_chars(line + 1, end, range.end, 16).ptr;
    if (const std::string_view flags(line, 5); flags.starts_with(" rw") && flags.ends_with('p'))
      all.push_back(range);
  }
  return all;
}

/// Leaves out the pages that were never touched, such as most of a stack.
void addTouched(AddressRange range, std::vector<AddressRange> &roots) {
  constexpr std::uintptr_t page = 4096;
  std::array<unsigned char, 4096> resident; // NOLINT(*-member-init)
  for (std::uintptr_t start = range.begin / page * page; start < range.end;
       start += page * resident.size()) {
    const std::size_t size = std::min(range.end - start, page * resident.size());
    if (mincore(std::bit_cast<void *>(start), size, resident.data()) != 0)
      resident.fill(1);
    for (std::size_t i = 0; i * page < size; ++i)
      if ((resident[i] & 1) != 0)
        roots.push_back({std::max(start + (i * page), range.begin),
                         std::min(start + ((i + 1) * page), range.end)});
  }
}

/// All that the program could still read, but for the part of this stack below `frame`.
std::vector<AddressRange> roots(std::uintptr_t frame) {
  std::vector<AddressRange> dead = unusedStacks(), found = unstartedArguments();
  dead.push_back(ownHeap());
  const std::vector<AddressRange> mappings = privateMappings();
  for (const AddressRange mapping : mappings)
    if (mapping.contains(frame))
      dead.push_back({mapping.begin, frame});
  std::ranges::sort(dead, {}, &AddressRange::begin);
  for (AddressRange rest : mappings) {
    for (const AddressRange hole : dead)
      if (hole.end > rest.begin && hole.begin < rest.end) {
        addTouched({rest.begin, std::max(rest.begin, hole.begin)}, found);
        rest.begin = std::min(hole.end, rest.end);
      }
    addTouched(rest, found);
  }
  return found;
}

} // namespace

bool mayBeInstrumented() {
  return channel != nullptr && (hooks.scheduler == nullptr || On::scheduled());
}

void beginInstrumented() {
  isInstrumented = true;
  if (hooks.memory != nullptr || hooks.scheduler == nullptr)
    return;
  hooks.memory = new Memory(*hooks.scheduler);
  hooks.memory->begin({.wholeProgram = true, .report = report});
}

void checkLeaks() {
  __builtin_unwind_init(); // Saves the registers that a caller may keep pointers in.
  const auto frame = std::bit_cast<std::uintptr_t>(__builtin_stack_address());
  if (On::subject() && hooks.memory != nullptr)
    withScheduler([&](Scheduler &) { hooks.memory->checkLeaks([&] { return roots(frame); }); });
}

} // namespace tenure::scheduler
