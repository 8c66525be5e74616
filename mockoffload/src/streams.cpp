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
  if (stream->queued++ == stream->done)
    busy_.push_back(stream);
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
    std::erase(busy_, stream);
  changed_.notify_all();
}

void Streams::finish(const Ref &stream, std::uint64_t mark) {
  std::unique_lock lock(mutex_);
  while (stream->done < mark)
    stream->running ? changed_.wait(lock) : runOne(stream, lock);
}

void Streams::finishAll(const void *owner) {
  std::unique_lock lock(mutex_);
  const std::vector<Ref> streams = busy_;
  lock.unlock();
  for (const Ref &stream : streams)
    if (owner == nullptr || stream->owner == owner)
      finish(stream, mark(*stream));
}

void Streams::work() {
  std::unique_lock lock(mutex_);
  while (!ending_) {
    const auto ready = std::ranges::find(busy_, false, &Stream::running);
    ready == busy_.end() ? changed_.wait(lock) : runOne(*ready, lock);
  }
}

} // namespace tenure::mock
