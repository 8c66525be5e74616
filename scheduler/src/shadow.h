#pragma once

#include "tenure/scheduler/memory.h"

namespace tenure::scheduler {

/// What is known of one aligned word of memory.
struct Cell {
  static constexpr std::size_t bytes = 8;
  static constexpr std::uint32_t mostBlocks = (1U << 30) - 1;

  /// The first of a list of recorded accesses, or 0.
  std::uint32_t accesses;
  /// The heap block that begins here or, if it is freed, that covers this word; or 0.
  std::uint32_t block : 30;
  std::uint32_t freed : 1;
  /// Whether an atomic in the word has a history.
  std::uint32_t atomics : 1;
};

/// A cell for each word of the address space, made a page at a time.
class Shadow {
public:
  Shadow() = default;
  Shadow(const Shadow &) = delete;
  Shadow &operator=(const Shadow &) = delete;
  ~Shadow() {
    for (Page *page : pages_)
      delete page;
  }

  /// Null if the cell would be empty.
  Cell *find(std::uintptr_t address) const {
    const Directory *directory = address < limit ? (*top_)[address / span] : nullptr;
    Page *page = directory != nullptr ? (*directory)[address % span / pageBytes] : nullptr;
    return page != nullptr ? &(*page)[address % pageBytes / Cell::bytes] : nullptr;
  }

  Cell &at(std::uintptr_t address) {
    Cell *cell = find(address);
    return cell != nullptr ? *cell : made(address % limit);
  }

  /// Gives `visit` the address and the cell of each word of `range` that has one.
  template <class Visit> void forEach(AddressRange range, const Visit &visit) const {
    for (std::uintptr_t word = range.begin / Cell::bytes * Cell::bytes; word < range.end;) {
      const std::uintptr_t pageEnd = ((word / pageBytes) + 1) * pageBytes;
      for (Cell *cell = find(word); cell != nullptr && word < std::min(pageEnd, range.end);
           word += Cell::bytes)
        visit(word, *cell++);
      if (pageEnd == 0)
        break;
      word = pageEnd;
    }
  }

private:
  static constexpr std::uintptr_t pageBytes = 4096, span = std::uintptr_t{1} << 30,
                                  limit = std::uintptr_t{1} << 47;
  using Page = std::array<Cell, pageBytes / Cell::bytes>;
  using Directory = std::array<Page *, span / pageBytes>;

  /// The kernel gives it zeroes, a page at a time.
  template <class Table> static Shared<Table> sparse() {
    void *memory = mmap(nullptr, sizeof(Table), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
      throw std::bad_alloc();
    madvise(memory, sizeof(Table), MADV_NOHUGEPAGE);
    return Shared<Table>(static_cast<Table *>(memory));
  }

  Cell &made(std::uintptr_t address) {
    Directory *&directory = (*top_)[address / span];
    if (directory == nullptr)
      directory = directories_.emplace_back(sparse<Directory>()).get();
    Page *&page = (*directory)[address % span / pageBytes];
    if (page == nullptr)
      page = pages_.emplace_back(new Page{});
    return (*page)[address % pageBytes / Cell::bytes];
  }

  Shared<std::array<Directory *, limit / span>> top_ = sparse<decltype(top_)::element_type>();
  std::vector<Shared<Directory>> directories_;
  std::vector<Page *> pages_;
};

/// Items that are named by an index from 1, which is given out again once it is removed.
template <class Item> class Pool {
public:
  std::uint32_t add(const Item &item) {
    if (unused_.empty()) {
      items_.push_back(item);
      return static_cast<std::uint32_t>(items_.size());
    }
    const std::uint32_t index = unused_.back();
    unused_.pop_back();
    (*this)[index] = item;
    return index;
  }
  void remove(std::uint32_t index) {
    (*this)[index] = {};
    unused_.push_back(index);
  }
  Item &operator[](std::uint32_t index) { return items_[index - 1]; }
  /// Removed ones are there too, with their default value.
  std::span<const Item> items() const { return items_; }

private:
  std::vector<Item> items_;
  std::vector<std::uint32_t> unused_;
};

} // namespace tenure::scheduler
