// Each work-item reduces into a value of its own; each group combines those, and adds its result to
// the user's variable. So a reduction is one kernel, and needs no memory from the host.
#pragma once

#include "sycl/tenure/group_algorithm.h"

extern "C" {
/// Guards the variables that are too large for an atomic operation.
inline unsigned tenureSharedReductionLock;
}

namespace sycl {
namespace detail {

/// A value, or nothing yet: a reduction need not have an identity.
template <class T> struct Partial {
  T value;
  bool known;
};

template <class T, class Operation>
void combineAtomically(T *target, const T &value, const Operation &operation) {
  constexpr auto relaxed = memory_order::relaxed;
  constexpr auto scope = memory_scope::device;
  constexpr bool word = (sizeof(T) == 4 || sizeof(T) == 8) && alignof(T) == sizeof(T) &&
                        std::is_trivially_copyable_v<T>;
  if constexpr (word && std::is_arithmetic_v<T> && isA<std::plus, Operation>) {
    atomic_ref<T, relaxed, scope>(*target) += value;
  } else if constexpr (word) {
    using Word = Signed<sizeof(T)>;
    const atomic_ref<Word, relaxed, scope> bits(*reinterpret_cast<Word *>(target));
    for (Word old = bits.load(); !bits.compare_exchange_weak(
             old, bit_cast<Word>(static_cast<T>(operation(bit_cast<T>(old), value))));) {
    }
  } else { // Only one work-item of a group comes here, so none waits for its own sub-group.
    const atomic_ref<unsigned, memory_order::acq_rel, scope> lock(tenureSharedReductionLock);
    while (lock.exchange(1) != 0) {
    }
    *target = static_cast<T>(operation(*target, value));
    lock.store(0);
  }
}

/// What `sycl::reduction` returns. `Extent` is 0 for a scalar.
template <class T, class Operation, size_t Extent> struct Reduction {
  T *target;
  Partial<T> identity;
  Operation operation;
  bool initialize;
};

template <class T> inline constexpr bool isReduction = false;
template <class T, class Operation, size_t Extent>
inline constexpr bool isReduction<Reduction<T, Operation, Extent>> = true;

template <size_t Extent, class T, class Operation>
Reduction<T, Operation, Extent> reductionOf(T *target, const T *identity, Operation operation,
                                            const property_list &properties) {
  static_assert(Extent != dynamic_extent, "the span of a reduction needs a fixed extent");
  Partial<T> start{identity != nullptr ? *identity : T(), identity != nullptr};
  if constexpr (has_known_identity_v<Operation, T>)
    start = {known_identity_v<Operation, T>, true};
  const bool initialize = properties.has_property<property::reduction::initialize_to_identity>();
  if (initialize && !start.known)
    raise(errc::invalid, "initialize_to_identity needs a reduction that has an identity");
  return {target, start, operation, initialize};
}

template <class Operation> using IfOperation = If<!std::is_convertible_v<Operation, property_list>>;

} // namespace detail

template <class T, class Operation, int Dimensions = 0, size_t Extent = 1> class reducer {
  template <template <class> class Family, class Self>
  using When = std::enable_if_t<detail::isA<Family, Operation> && Dimensions == 0, Self &>;

public:
  using value_type = T;
  using binary_operation = Operation;
  static constexpr int dimensions = Dimensions;

  reducer(const reducer &) = delete;
  reducer &operator=(const reducer &) = delete;

  reducer &combine(const T &partial) {
    static_assert(Dimensions == 0, "index the reducer of a span first");
    detail::Partial<T> &mine = *state_;
    const bool known = has_known_identity_v<Operation, T> || mine.known;
    mine = {known ? static_cast<T>(operation_(mine.value, partial)) : partial, true};
    return *this;
  }

  T identity() const { return identity_; }

  reducer<T, Operation> operator[](size_t index) {
    return detail::Access::make<reducer<T, Operation>>(state_ + index, identity_, operation_);
  }

  // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators.
#define TENURE_COMBINE(op, Family)                                                                 \
  template <class Self = reducer> When<Family, Self> operator op(const T &partial) {               \
    return combine(partial);                                                                       \
  }
  TENURE_COMBINE(+=, std::plus)
  TENURE_COMBINE(*=, std::multiplies)
  TENURE_COMBINE(&=, std::bit_and)
  TENURE_COMBINE(|=, std::bit_or)
  TENURE_COMBINE(^=, std::bit_xor)
#undef TENURE_COMBINE
  // NOLINTEND(bugprone-macro-parentheses)
  reducer &operator++() { return *this += 1; }
  void operator++(int) { *this += 1; }

private:
  friend detail::Access;
  reducer(detail::Partial<T> *partials, const T &identity, const Operation &operation)
      : state_(partials), identity_(identity), operation_(operation) {}

  detail::Partial<T> *state_;
  const T &identity_;
  const Operation &operation_;
};

namespace detail {

/// Visits a work-item's indices from `index` on, while whole batches of them are below `count`, and
/// returns the next. A reduction runs on few work-items, so to keep a GPU's memory busy each needs
/// several loads under way. With no test between the visits of a batch, theirs are issued together.
template <class Visit>
size_t visitInBatches(size_t index, [[maybe_unused]] size_t count,
                      [[maybe_unused]] const Visit &visit) {
#if defined(__NVPTX__) || defined(__AMDGCN__)
  constexpr size_t batch = 4;
  const size_t stride = size_t{hardware::groupCount(0)} * hardware::groupSize(0);
  while (index + ((batch - 1) * stride) < count)
#pragma unroll
    for (size_t done = 0; done < batch; ++done, index += stride)
      visit(index);
#endif
  return index;
}

/// Gives `body` this work-item's reducer, and then adds the group's results to the target.
template <class T, class Operation, size_t Extent, class Body>
void reduce(const Reduction<T, Operation, Extent> &reduction, const Body &body) {
  constexpr size_t count = Extent == 0 ? 1 : Extent;
  const Operation &operation = reduction.operation;
  Partial<T> partials[count];
  for (Partial<T> &partial : partials)
    partial = reduction.identity;
  auto mine = Access::make<reducer<T, Operation, Extent == 0 ? 0 : 1, count>>(
      +partials, reduction.identity.value, operation);
  body(mine);
  const auto all = Access::make<group<3>>();
  for (size_t i = 0; i < count; ++i) {
    Partial<T> total = partials[i];
    if constexpr (has_known_identity_v<Operation, T>)
      total.value = reduce_over_group(all, total.value, operation);
    else
      total = reduce_over_group(all, total, [&](const Partial<T> &a, const Partial<T> &b) {
        if (a.known && b.known)
          return Partial<T>{static_cast<T>(operation(a.value, b.value)), true};
        return a.known ? a : b;
      });
    if (all.leader() && total.known)
      combineAtomically(reduction.target + i, total.value, operation);
  }
}

} // namespace detail

template <class T, class Operation>
auto reduction(T *target, Operation operation, const property_list &properties = {}) {
  return detail::reductionOf<0, T>(target, nullptr, operation, properties);
}

template <class T, class Operation, detail::IfOperation<Operation> = 0>
auto reduction(T *target, const detail::Exactly<T> &identity, Operation operation,
               const property_list &properties = {}) {
  return detail::reductionOf<0, T>(target, &identity, operation, properties);
}

template <class T, size_t Extent, class Operation>
auto reduction(span<T, Extent> target, Operation operation, const property_list &properties = {}) {
  return detail::reductionOf<Extent, T>(target.data(), nullptr, operation, properties);
}

template <class T, size_t Extent, class Operation, detail::IfOperation<Operation> = 0>
auto reduction(span<T, Extent> target, const detail::Exactly<T> &identity, Operation operation,
               const property_list &properties = {}) {
  return detail::reductionOf<Extent, T>(target.data(), &identity, operation, properties);
}

} // namespace sycl
