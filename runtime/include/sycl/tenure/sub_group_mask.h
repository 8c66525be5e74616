// sycl_ext_oneapi_sub_group_mask: a bit for each work-item of a sub-group.
#pragma once

#include "sycl/tenure/group_algorithm.h"

namespace sycl::ext::oneapi {

class sub_group_mask {
  using Bits = std::uint64_t;

public:
  static constexpr size_t max_bits = 64;

  class reference {
  public:
    reference(const reference &) = default;
    reference &operator=(bool value) {
      mask_.set(index_, value);
      return *this;
    }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns the bit.
    reference &operator=(const reference &other) { return *this = static_cast<bool>(other); }
    operator bool() const { return mask_.test(index_); }
    bool operator~() const { return !*this; }
    reference &flip() { return *this = !*this; }

  private:
    friend sub_group_mask;
    reference(sub_group_mask &mask, size_t index) : mask_(mask), index_(index) {}

    sub_group_mask &mask_;
    size_t index_;
  };

  bool operator[](id<1> at) const { return test(at); }
  reference operator[](id<1> at) { return {*this, at}; }
  bool test(id<1> at) const { return (bits_ & bit(at)) != 0; }
  bool all() const { return count() == size_; }
  bool any() const { return bits_ != 0; }
  bool none() const { return bits_ == 0; }
  std::uint32_t count() const { return static_cast<std::uint32_t>(__builtin_popcountll(bits_)); }
  std::uint32_t size() const { return size_; }
  /// `size()` if no bit is set; so too the next.
  id<1> find_low() const { return any() ? static_cast<size_t>(__builtin_ctzll(bits_)) : size_; }
  id<1> find_high() const {
    return any() ? static_cast<size_t>(63 - __builtin_clzll(bits_)) : size_;
  }

  /// `T` is an integer, or an `marray` of them.
  template <class T> void insert_bits(const T &from, id<1> first = 0) {
    constexpr size_t width = sizeof(detail::Element<T>) * 8;
    for (size_t i = 0, at = first; i < detail::Parts<T>::count && at < size_; ++i, at += width)
      keep((bits_ & ~(lowest(width) << at)) |
           ((static_cast<Bits>(detail::elementAt(from, i)) & lowest(width)) << at));
  }
  template <class T> void extract_bits(T &to, id<1> first = 0) const {
    const auto part = [&](size_t i) {
      const size_t at = first[0] + (i * sizeof(detail::Element<T>) * 8);
      return at < size_ ? bits_ >> at : 0;
    };
    if constexpr (detail::isVector<T>)
      to = T::each(part);
    else
      to = static_cast<T>(part(0));
  }

  void set() { keep(~Bits{0}); }
  void set(id<1> at, bool value = true) { keep(value ? bits_ | bit(at) : bits_ & ~bit(at)); }
  void reset() { bits_ = 0; }
  void reset(id<1> at) { set(at, false); }
  void reset_low() { reset(find_low()); }
  void reset_high() { reset(find_high()); }
  void flip() { keep(~bits_); }
  void flip(id<1> at) { keep(bits_ ^ bit(at)); }

  bool operator==(const sub_group_mask &other) const { return bits_ == other.bits_; }
  bool operator!=(const sub_group_mask &other) const { return bits_ != other.bits_; }
  sub_group_mask &operator&=(const sub_group_mask &other) { return keep(bits_ & other.bits_); }
  sub_group_mask &operator|=(const sub_group_mask &other) { return keep(bits_ | other.bits_); }
  sub_group_mask &operator^=(const sub_group_mask &other) { return keep(bits_ ^ other.bits_); }
  sub_group_mask &operator<<=(size_t count) { return keep(count < size_ ? bits_ << count : 0); }
  sub_group_mask &operator>>=(size_t count) { return keep(count < size_ ? bits_ >> count : 0); }
  sub_group_mask operator~() const { return sub_group_mask(*this).keep(~bits_); }
  sub_group_mask operator<<(size_t count) const { return sub_group_mask(*this) <<= count; }
  sub_group_mask operator>>(size_t count) const { return sub_group_mask(*this) >>= count; }
  friend sub_group_mask operator&(sub_group_mask a, const sub_group_mask &b) { return a &= b; }
  friend sub_group_mask operator|(sub_group_mask a, const sub_group_mask &b) { return a |= b; }
  friend sub_group_mask operator^(sub_group_mask a, const sub_group_mask &b) { return a ^= b; }

private:
  friend detail::Access;
  sub_group_mask(Bits bits, std::uint32_t size) : bits_(bits), size_(size) {}

  static Bits bit(size_t at) { return at < max_bits ? Bits{1} << at : 0; }
  static Bits lowest(size_t count) { return bit(count) - 1; }
  sub_group_mask &keep(Bits bits) {
    bits_ = bits & lowest(size_);
    return *this;
  }

  Bits bits_;
  std::uint32_t size_;
};

/// The whole sub-group must call this.
inline sub_group_mask group_ballot(sub_group group, bool holds = true) {
#if defined(__NVPTX__)
  unsigned bits = holds ? 1 : 0;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, %1; }"
               : "+r"(bits)
               : "r"(~0U >> (32 - group.get_local_linear_range())));
#elif defined(__AMDGCN__)
  const std::uint64_t bits = __builtin_amdgcn_ballot_w64(holds);
#else
  const std::uint64_t own = holds ? std::uint64_t{1} << group.get_local_linear_id() : 0;
  const std::uint64_t bits = reduce_over_group(group, own, bit_or<>());
#endif
  return detail::Access::make<sub_group_mask>(bits, detail::hardware::fullSubGroupSize());
}

} // namespace sycl::ext::oneapi
