#include "atomics.h"

#include "shadow.h"

namespace tenure::scheduler {
namespace {

constexpr std::array<unsigned, mostStoresBack + 1> storesBack{0, 1, 2, 3, 4, 5, 6, 7};

bool acquires(std::memory_order order) {
  return order != std::memory_order_relaxed && order != std::memory_order_release;
}

bool releases(std::memory_order order) { return order >= std::memory_order_release; }

} // namespace

bool Atomics::Store::isKnownTo(const VectorClock &clock) const {
  return (sequenced != 0 && sequenced <= clock.sequenced) ||
         std::ranges::any_of(witnesses, [&](const auto &witness) {
           return witness.second <= clock.of(witness.first).seen;
         });
}

std::vector<Atomics::Store> &Atomics::storesOf(const AtomicOperation &operation) {
  const AddressRange range = operation.range;
  std::vector<History> &word = histories_[range.begin / Cell::bytes * Cell::bytes];
  auto own = std::ranges::find(word, range, &History::range);
  if (own == word.end())
    own = word.insert(own, {range, {{.value = operation.before}}});
  std::vector<Store> &stores = own->stores;
  // Another value was stored unseen, or as part of a wider atomic. That may have been an update.
  if (stores.back().value != operation.before)
    stores = {{.value = operation.before, .released = stores.back().released}};
  // A `shared_ptr` reads its two counts as one word.
  for (const History &other : word)
    if (&other != &*own && other.range.begin < range.end && range.begin < other.range.end)
      stores.back().released.join(other.stores.back().released);
  return stores;
}

Atomics::Store &Atomics::choose(std::vector<Store> &stores, std::memory_order order) {
  const ThreadId self = scheduler_.current();
  const auto cannotMiss = [&](const Store &store) {
    return store.isKnownTo(order_.thread(self).clock) ||
           (order == std::memory_order_seq_cst && store.isKnownTo(order_.sequenced()));
  };
  std::size_t count = 1;
  while (count < stores.size() && !cannotMiss(stores[stores.size() - count]))
    ++count;
  const unsigned back =
      count == 1
          ? 0
          : scheduler_.strategy().choose(
                {Topic::Stale, {PointKind::Atomic}, self, std::span(storesBack).first(count)});
  return stores[stores.size() - 1 - back];
}

void Atomics::witness(Store &store, std::memory_order order) {
  const ThreadId self = scheduler_.current();
  if (std::ranges::count(store.witnesses, self, &std::pair<ThreadId, Epoch>::first) == 0)
    store.witnesses.emplace_back(self, order_.thread(self).epoch);
  if (order == std::memory_order_seq_cst)
    scheduler_.touch(&order_);
  if (order == std::memory_order_seq_cst && store.sequenced == 0)
    store.sequenced = ++order_.sequenced().sequenced;
}

AtomicValue Atomics::read(const AtomicOperation &operation) {
  const ThreadId id = scheduler_.current();
  std::vector<Store> &stores = storesOf(operation);
  Store &store = operation.kind == AtomicOperation::Kind::Load ? choose(stores, operation.order)
                                                               : stores.back();
  witness(store, operation.order);
  if (acquires(operation.order))
    order_.acquireFrom(id, store.released);
  else
    order_.thread(id).unacquired.join(store.released);
  return store.value;
}

void Atomics::write(const AtomicOperation &operation) {
  const ThreadId id = scheduler_.current();
  std::vector<Store> &stores = storesOf(operation);
  Store made{.value = operation.after};
  if (operation.kind == AtomicOperation::Kind::Update) // It continues a release sequence.
    made.released = stores.back().released;
  witness(made, operation.order);
  if (releases(operation.order))
    order_.releaseInto(id, made.released);
  else
    made.released.join(order_.thread(id).fenced);
  if (stores.size() == storesBack.size())
    stores.erase(stores.begin());
  stores.push_back(std::move(made));
}

void Atomics::fence(std::memory_order order) {
  const ThreadId id = scheduler_.current();
  HappensBefore::Thread &self = order_.thread(id);
  if (acquires(order))
    order_.acquireFrom(id, self.unacquired);
  if (order == std::memory_order_seq_cst) {
    scheduler_.touch(&order_);
    order_.sequence(id);
  }
  if (releases(order))
    order_.releaseInto(id, self.fenced);
}

} // namespace tenure::scheduler
