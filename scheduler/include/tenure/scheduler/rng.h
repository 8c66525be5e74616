#pragma once

#include <rapidcheck/Random.h>

#include <initializer_list>
#include <iterator>

namespace tenure::scheduler {

/// Small draws from RapidCheck's generator. Unlike the standard distributions, they are the same
/// with every standard library.
class Rng {
public:
  explicit Rng(const rc::Random &random) : random_(random) {}

  /// From 0 up to, but without, `limit`.
  unsigned below(std::size_t limit) {
    if (limit > 4096) // Sixteen bits would favour some results.
      return static_cast<unsigned>(random_.next() % limit);
    if (left_ == 0) {
      bits_ = random_.next();
      left_ = 4;
    }
    const std::uint64_t draw = bits_ & 0xFFFF;
    bits_ >>= 16;
    --left_;
    return static_cast<unsigned>(draw * limit >> 16);
  }

  /// True `times` in `total`.
  bool chance(unsigned times, std::size_t total) { return times != 0 && below(total) < times; }
  bool percent(unsigned times) { return below(100) < times; }
  bool perMille(unsigned times) { return chance(times, 1000); }

  template <class Range> const auto &pick(const Range &range) {
    return std::data(range)[below(std::size(range))];
  }
  template <class T> T oneOf(std::initializer_list<T> values) { return pick(values); }

  /// One of the elements that are `wanted`, of which there must be some.
  template <class Range, class Wanted> auto pickIf(const Range &range, const Wanted &wanted) {
    std::size_t count = 0;
    for (const auto &each : range)
      count += wanted(each) ? 1U : 0U;
    auto next = std::begin(range);
    for (unsigned skip = below(count); !wanted(*next) || skip-- != 0;)
      ++next;
    return *next;
  }

private:
  rc::Random random_;
  std::uint64_t bits_ = 0;
  unsigned left_ = 0;
};

} // namespace tenure::scheduler
