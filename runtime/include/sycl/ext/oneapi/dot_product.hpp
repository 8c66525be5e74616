// sycl_ext_oneapi_dot_accumulate: the dot product of four bytes, added to an integer.
#pragma once

#include "sycl/sycl.hpp"

namespace sycl::ext::oneapi {

template <class A, class B, detail::If<sizeof(A) == 1 && sizeof(B) == 1> = 0>
std::int32_t dot_acc(vec<A, 4> a, vec<B, 4> b, std::int32_t sum) {
  for (size_t i = 0; i < 4; ++i)
    sum += std::int32_t{a[i]} * b[i];
  return sum;
}

/// The bytes of a signed integer are signed.
template <class A, class B,
          detail::If<detail::isOneOf<A, std::int32_t, std::uint32_t> &&
                     detail::isOneOf<B, std::int32_t, std::uint32_t>> = 0>
std::int32_t dot_acc(A a, B b, std::int32_t sum) {
  return dot_acc(sycl::bit_cast<std::conditional_t<std::is_signed_v<A>, char4, uchar4>>(a),
                 sycl::bit_cast<std::conditional_t<std::is_signed_v<B>, char4, uchar4>>(b), sum);
}

} // namespace sycl::ext::oneapi
