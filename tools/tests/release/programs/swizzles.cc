// A swizzle could be copied and returned, and was a `vec`. Ends with the line of the first check that fails.
#define SYCL_SIMPLE_SWIZZLES
#include <sycl/sycl.hpp>

#define CHECK(condition) if (!(condition)) return __LINE__

using namespace sycl;

template <class T, int N> T last(const vec<T, N> &v) { return v[N - 1]; }
template <class T, int N> vec<T, N> twice(vec<T, N> v) { return v + v; }
template <class Part> Part passed(Part part) { return part; }
auto named(float4 &v) {
  auto part = v.xyz();
  return part;
}
[[gnu::noinline]] auto ofLocal(float first) {
  float4 v(first, 2, 3, 4);
  return v.lo();
}

int main() {
  float4 v(1, 2, 3, 4);
  static_assert(std::is_base_of_v<float3, decltype(v.xyz())> && std::is_copy_constructible_v<decltype(v.lo())>);
  CHECK(last(v.xyz()) == 3 && last(twice(v.swizzle<3, 0>())) == 2 && last(named(v)) == 3);
  const float2 returned = ofLocal(5);
  CHECK(returned.x() == 5 && (ofLocal(6) + 1)[0] == 7);

  const auto high = v.hi();
  auto copy = high;
  std::vector<decltype(v.lo())> kept{v.lo()};
  v.lo() = high;
  CHECK(v.x() == 3 && kept[0].x() == 1 && dot(kept[0], kept[0]) == 5 && kept[0].hi()[0] == 2);
  copy = kept[0];
  CHECK(v.z() == 1 && v.w() == 2 && last(copy) == 2);
  passed(v.odd()) += 10;
  CHECK(v.y() == 14 && v.w() == 12);

  queue onMock;
  auto *out = malloc_shared<float2>(1, onMock);
  {
    float4 gone(7, 8, 9, 10);
    auto captured = gone.even();
    onMock.single_task([=] { *out = captured * 2; }).wait();
  }
  CHECK(out->y() == 18);
  free(out, onMock);
}
