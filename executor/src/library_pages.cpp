#include "library_pages.h"

#include <bit>
#include <sys/mman.h>

namespace tenure::executor {
namespace {

constexpr std::size_t page = 4096;

std::size_t wholePages(std::size_t size) { return (size + page - 1) / page * page; }

LibraryPages *watching = nullptr;
struct sigaction earlier{};

} // namespace

LibraryPages::LibraryPages(std::function<void(const model::Violation &)> onRead)
    : onRead_(std::move(onRead)) {
  watching = this;
  struct sigaction action{};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, &earlier);
}

LibraryPages::~LibraryPages() {
  sigaction(SIGSEGV, &earlier, nullptr);
  clear();
  for (char *start : spare_)
    munmap(start, page);
}

void LibraryPages::onFault(int /*signal*/, siginfo_t *info, void * /*context*/) {
  const auto address = std::bit_cast<std::uintptr_t>(info->si_addr);
  for (const auto &[range, library, ours] : watching->unloaded_)
    if (address - std::bit_cast<std::uintptr_t>(range.start) < range.size)
      watching->onRead_({model::Rule::ReadAfterUnload,
                         "the memory of library " + library + " is read after its unload",
                         {}});
  // Someone else's fault: on return it happens again, for whoever handled it before.
  sigaction(SIGSEGV, &earlier, nullptr);
}

bool LibraryPages::canReuse(std::size_t size) const {
  return !unloaded_.empty() && unloaded_.back().range.size >= size;
}

LibraryPages::Range LibraryPages::map(std::size_t size, bool reuse) {
  Range range{nullptr, wholePages(size)};
  if (reuse) {
    range = unloaded_.back().range;
    unloaded_.pop_back();
  } else if (range.size == page && !spare_.empty()) {
    range.start = spare_.back();
    spare_.pop_back();
  } else {
    range.start = static_cast<char *>(
        mmap(nullptr, range.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  }
  if (mprotect(range.start, range.size, PROT_READ | PROT_WRITE) != 0)
    throw std::bad_alloc();
  return range;
}

void LibraryPages::unmap(Range range, const std::string &library) {
  mprotect(range.start, range.size, PROT_NONE);
  remember({range, library, true});
}

void LibraryPages::guard(Range range, const std::string &library) {
  const std::size_t offset = std::bit_cast<std::uintptr_t>(range.start) % page;
  range = {range.start - offset, wholePages(range.size + offset)};
  if (mmap(range.start, range.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
           -1, 0) == range.start)
    remember({range, library, false});
}

void LibraryPages::unguardLatest() {
  munmap(unloaded_.back().range.start, unloaded_.back().range.size);
  unloaded_.pop_back();
}

void LibraryPages::remember(Unloaded unloaded) {
  constexpr std::size_t mostGuarded = 1024;
  if (unloaded_.size() == mostGuarded)
    forgetOldest();
  unloaded_.push_back(std::move(unloaded));
}

void LibraryPages::forgetOldest() {
  const auto &[range, library, ours] = unloaded_.front();
  if (ours && range.size == page)
    spare_.push_back(range.start);
  else
    munmap(range.start, range.size);
  unloaded_.pop_front();
}

void LibraryPages::clear() {
  while (!unloaded_.empty())
    forgetOldest();
}

} // namespace tenure::executor
