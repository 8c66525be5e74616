#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <thread>

namespace tenure::mock {

/// The mock's queued work. It runs on whichever thread waits for it or, if asked, on a thread of
/// its own as well; each stream's in order, and none under a lock.
class Streams {
public:
  struct Stream;
  using Ref = std::shared_ptr<Stream>;
  /// The point at which so much of a stream's work is done.
  struct Position {
    Ref stream;
    std::uint64_t mark = 0;
  };
  /// Something to run, or else a position of another stream's to wait for.
  struct Work {
    std::function<void()> run;
    Position awaited;
  };
  struct Stream {
    /// Whose it is, for `finishAll`.
    const void *owner;
    std::list<Work> waiting;
    std::uint64_t queued = 0, done = 0, busySince = 0;
    bool running = false;
  };

  explicit Streams(bool background) : background_(background) {}
  Streams(const Streams &) = delete;
  Streams &operator=(const Streams &) = delete;
  ~Streams();

  void add(const Ref &stream, Work work);
  /// How much work has been added so far, which `finish` can wait for.
  std::uint64_t mark(const Stream &stream);
  bool idle(const Stream &stream);
  bool reached(const Position &position);
  void finish(Position position);
  /// Finishes the streams of `owner`, or all if that is null.
  void finishAll(const void *owner);

private:
  void runOne(const Ref &stream, std::unique_lock<std::mutex> &lock);
  void finish(Position position, std::unique_lock<std::mutex> &lock);
  void work();

  const bool background_;
  std::mutex mutex_;
  std::condition_variable changed_;
  /// Those with unfinished work, by owner and then by when they got it.
  std::map<std::pair<const void *, std::uint64_t>, Ref> busy_;
  std::uint64_t clock_ = 0;
  bool ending_ = false;
  std::thread worker_;
};

} // namespace tenure::mock
