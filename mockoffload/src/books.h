#pragma once

#include "tenure/mock/layer.h"
#include "tenure/models/life.h"

#include <list>
#include <map>
#include <unordered_map>

namespace tenure::mock {

/// What the ledger knows: every object that an address has last named, and the work in flight.
class Books {
public:
  struct Object;
  using Ref = std::shared_ptr<Object>;

  /// The work of one queue. Events keep it past the queue's end.
  struct Stream {
    struct Work {
      std::uint64_t ticket;
      /// A program or memory that the work uses, or an event that it waits for.
      Ref object;
    };
    std::list<Work> inFlight;
    std::uint64_t lastTicket = 0;
  };

  struct Object {
    HandleKind kind;
    std::uint64_t number;
    model::Life<model::HandleLife> life;
    /// Null for a context.
    Ref context;
    void *device = nullptr;
    /// Of a symbol.
    Ref program;
    /// Of a queue or an event, which stands at `ticket`.
    std::shared_ptr<Stream> stream;
    std::uint64_t ticket = 0;
    /// Unfinished work that uses it, or for a context the objects made in it.
    std::size_t holds = 0;
    std::uint64_t frees = 0;
    /// What stood at its address before, if anything did.
    struct {
      std::string label;
      Ref context;
      void *device = nullptr;
    } predecessor;
  };

  /// What `before` found, for `after`.
  struct Named {
    Ref context, queue, object;
    std::uint64_t ticket = 0;
  };

  /// Throws the `Violation` if the call breaks a rule. A destroy call takes effect here.
  Named before(const Call &call);
  void after(const Call &call, const Named &named, Status status);
  void close() const;

  Ref find(const void *address) const;
  std::size_t livePrograms() const { return livePrograms_; }

private:
  Ref use(const Call &call, void *address, HandleKind kind, bool destroys);
  void destroy(Object &object);
  void shutDown();
  Object &make(const Call &call, HandleKind kind, const Ref &context, void *device);
  void queueWork(const Call &call, const Named &named);
  static void hold(Stream &stream, Ref object);
  void holdMemory(Stream &stream, const void *address);
  void finish(Stream &stream, std::uint64_t ticket);
  void loseDevice(void *device);
  std::string someLiveObject(const Object *context) const;

  std::size_t inits_ = 0;
  std::unordered_map<const void *, Ref> objects_;
  /// Allocations and globals, by where they start: where they end, and whose they are.
  std::map<std::uintptr_t, std::pair<std::uintptr_t, Ref>> ranges_;
  std::array<std::uint64_t, static_cast<std::size_t>(HandleKind::Memory) + 1> made_{};
  std::size_t livePrograms_ = 0;
};

} // namespace tenure::mock
