#include "streams.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace tenure::mock {

Streams::~Streams() {
  if (worker_.joinable()) {
    {
      const std::scoped_lock lock(mutex_);
      ending_ = true;
    }
    changed_.notify_all();
    worker_.join();
  }
  for (const auto &[key, stream] : busy_) // Streams that wait for one another own one another.
    stream->waiting.clear();
}

void Streams::add(const Ref &stream, Work work) {
  const std::scoped_lock lock(mutex_);
  stream->waiting.push_back(std::move(work));
  if (stream->queued++ == stream->done) {
    stream->busySince = ++clock_;
    busy_[{stream->owner, stream->busySince}] = stream;
  }
  if (background_ && !worker_.joinable())
    worker_ = std::thread(&Streams::work, this);
  changed_.notify_all();
}

std::uint64_t Streams::mark(const Stream &stream) {
  const std::scoped_lock lock(mutex_);
  return stream.queued;
}

bool Streams::idle(const Stream &stream) {
  const std::scoped_lock lock(mutex_);
  return stream.done == stream.queued;
}

bool Streams::reached(const Position &position) {
  const std::scoped_lock lock(mutex_);
  return position.stream->done >= position.mark;
}

void Streams::runOne(const Ref &stream, std::unique_lock<std::mutex> &lock) {
  const std::function<void()> next = std::move(stream->waiting.front().run);
  stream->waiting.pop_front();
  stream->running = true;
  lock.unlock();
  if (next)
    next();
  lock.lock();
  stream->running = false;
  if (++stream->done == stream->queued)
    busy_.erase({stream->owner, stream->busySince});
  changed_.notify_all();
}

void Streams::finish(Position position) {
  std::unique_lock lock(mutex_);
  finish(std::move(position), lock);
}

// A chain of streams may be long, so the positions that wait for `next` are not on the call stack.
void Streams::finish(Position position, std::unique_lock<std::mutex> &lock) {
  std::vector<Position> later;
  for (Position next = std::move(position); next.stream->done < next.mark || !later.empty();) {
    if (next.stream->done >= next.mark) {
      next = std::move(later.back());
      later.pop_back();
    } else if (next.stream->running) {
      changed_.wait(lock);
    } else if (const Position &first = next.stream->waiting.front().awaited;
               first.stream && first.stream->done < first.mark) {
      later.push_back(std::exchange(next, Position(first)));
    } else {
      runOne(next.stream, lock);
    }
  }
}

void Streams::finishAll(const void *owner) {
  std::unique_lock lock(mutex_);
  std::vector<Ref> streams;
  for (auto next = busy_.lower_bound({owner, 0});
       next != busy_.end() && (owner == nullptr || next->first.first == owner); ++next)
    streams.push_back(next->second);
  lock.unlock();
  for (const Ref &stream : streams)
    finish({stream, mark(*stream)});
}

void Streams::work() {
  std::unique_lock lock(mutex_);
  while (!ending_) {
    const auto ready =
        std::ranges::find_if(busy_, [](const auto &entry) { return !entry.second->running; });
    ready == busy_.end() ? changed_.wait(lock)
                         : finish({ready->second, ready->second->done + 1}, lock);
  }
}

} // namespace tenure::mock
