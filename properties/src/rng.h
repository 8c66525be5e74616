#pragma once

#include <rapidcheck/Random.h>

#include <bit>
#include <initializer_list>
#include <iterator>

namespace tenure::properties {

/// Small draws from RapidCheck's generator. Unlike the standard distributions, they are the same
/// with every standard library.
class Rng {
public:
  explicit Rng(const rc::Random &random) : random_(random) {}

  /// From 0 up to, but without, `limit`, which is small next to 65,536.
  unsigned below(std::size_t limit) {
    if (left_ == 0) {
      bits_ = random_.next();
      left_ = 4;
    }
    const std::uint64_t draw = bits_ & 0xFFFF;
    bits_ >>= 16;
    --left_;
    return static_cast<unsigned>(draw * limit >> 16);
  }

  bool percent(unsigned chance) { return below(100) < chance; }
  bool perMille(unsigned chance) { return chance != 0 && below(1000) < chance; }

  template <class Range> const auto &pick(const Range &range) {
    return std::data(range)[below(std::size(range))];
  }
  template <class T> T oneOf(std::initializer_list<T> values) { return pick(values); }

  /// The position of one of the bits that are set.
  unsigned bitOf(std::uint64_t bits) {
    for (unsigned skip = below(static_cast<unsigned>(std::popcount(bits))); skip != 0; --skip)
      bits &= bits - 1;
    return static_cast<unsigned>(std::countr_zero(bits));
  }

private:
  rc::Random random_;
  std::uint64_t bits_ = 0;
  unsigned left_ = 0;
};

} // namespace tenure::properties
