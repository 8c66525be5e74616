#include "streams.h"

#include <algorithm>

namespace tenure::mock {

Streams::~Streams() {
  if (!worker_.joinable())
    return;
  {
    const std::scoped_lock lock(mutex_);
    ending_ = true;
  }
  changed_.notify_all();
  worker_.join();
}

void Streams::add(const Ref &stream, std::function<void()> work) {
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

// NOLINTNEXTLINE(performance-unnecessary-value-param): the caller's may be an element of `busy_`.
void Streams::runOne(Ref stream, std::unique_lock<std::mutex> &lock) {
  const std::function<void()> next = std::move(stream->waiting.front());
  stream->waiting.pop_front();
  stream->running = true;
  lock.unlock();
  next();
  lock.lock();
  stream->running = false;
  if (++stream->done == stream->queued)
    busy_.erase({stream->owner, stream->busySince});
  changed_.notify_all();
}

void Streams::finish(const Ref &stream, std::uint64_t mark) {
  std::unique_lock lock(mutex_);
  while (stream->done < mark)
    stream->running ? changed_.wait(lock) : runOne(stream, lock);
}

void Streams::finishAll(const void *owner) {
  std::unique_lock lock(mutex_);
  std::vector<Ref> streams;
  for (auto next = busy_.lower_bound({owner, 0});
       next != busy_.end() && (owner == nullptr || next->first.first == owner); ++next)
    streams.push_back(next->second);
  lock.unlock();
  for (const Ref &stream : streams)
    finish(stream, mark(*stream));
}

void Streams::work() {
  std::unique_lock lock(mutex_);
  while (!ending_) {
    const auto ready =
        std::ranges::find_if(busy_, [](const auto &entry) { return !entry.second->running; });
    ready == busy_.end() ? changed_.wait(lock) : runOne(ready->second, lock);
  }
}

} // namespace tenure::mock
