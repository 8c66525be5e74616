// `Queue::read` and `Queue::write` in two steps, of which only the first may build a program.
#pragma once

#include "tenure/queue.h"

namespace tenure::core {

class Program;

/// A part of a device global. Holding it keeps its program loaded.
struct GlobalStorage {
  std::shared_ptr<const Program> program;
  std::span<std::byte> bytes;
};

GlobalStorage locate(const Queue &queue, const Global &global, std::size_t offset,
                     std::size_t size);
void read(const Queue &queue, const GlobalStorage &from, void *to);
void write(const Queue &queue, const GlobalStorage &to, const void *from);

} // namespace tenure::core
