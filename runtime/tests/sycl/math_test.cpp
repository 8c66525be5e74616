// vec, half, the built-in functions and printf.
#include "fixture.h"

#include <cmath>
#include <complex>

namespace tenure::test {
namespace {

using Math = OnAQueue;

constexpr int functions = 30;

template <class T> void evaluate(T x, T *out) {
  int exponent = 0;
  const T values[functions]{
      sycl::sin(x),
      sycl::cos(x),
      sycl::tan(x),
      sycl::asin(x / 4),
      sycl::atan2(x, T(2)),
      sycl::tanh(x),
      sycl::exp(x),
      sycl::exp2(x),
      sycl::expm1(x),
      sycl::log(x),
      sycl::log2(x),
      sycl::log10(x),
      sycl::pow(x, T(1.5)),
      sycl::pown(x, 3),
      sycl::sqrt(x),
      sycl::rsqrt(x),
      sycl::cbrt(x),
      sycl::erf(x),
      sycl::tgamma(x),
      sycl::fmod(x * 100, T(7)),
      sycl::hypot(x, T(3)),
      sycl::fma(x, x, x),
      sycl::floor(x * 3),
      sycl::round(x * 3),
      sycl::ldexp(x, 4),
      sycl::frexp(x * 9, &exponent) + static_cast<T>(exponent),
      std::sin(x) + std::exp(x),
      std::pow(x, x) + std::abs(std::exp(std::complex(x, x)) / std::complex(x, T(1))),
      std::fabs(-x) + std::fmin(x, T(1)),
      static_cast<T>(::log(static_cast<double>(x)) + ::cosf(static_cast<float>(x)) * 0)};
  for (int i = 0; i < functions; ++i)
    out[i] = values[i];
}

template <class T> void compareWithTheHost(sycl::queue &queue, T *out, T tolerance) {
  for (const T x : {T(0.3), T(1.25), T(2.75)}) {
    queue.single_task([=] { evaluate(x, out); }).wait();
    T expected[functions];
    evaluate(x, expected);
    for (int i = 0; i < functions; ++i)
      EXPECT_NEAR(out[i], expected[i], std::abs(expected[i]) * tolerance)
          << "function " << i << " of " << x;
  }
}

TEST_F(Math, FunctionsGiveWhatTheHostsDo) {
  compareWithTheHost(queue, shared<float>(functions), 4e-6F);
  compareWithTheHost(queue, shared<double>(functions), 1e-14);
}

TEST_F(Math, IntegerFunctionsHandleTheEdges) {
  long *out = shared<long>(9);
  const int least = std::numeric_limits<int>::min();
  queue
      .single_task([=] {
        out[0] = sycl::clz(least & 1);
        out[1] = sycl::ctz(least);
        out[2] = sycl::popcount(least + 7);
        out[3] = sycl::mul_hi(least, 6);
        out[4] = sycl::sub_sat(least, 1);
        out[5] = sycl::rotate(static_cast<unsigned>(least) + 1, 1U);
        out[6] = sycl::hadd(least, least + 2);
        out[7] = sycl::clamp(least, -4, 4);
        out[8] = sycl::abs(least + 1);
      })
      .wait();
  EXPECT_EQ(std::vector(out, out + 9),
            (std::vector<long>{32, 31, 4, -3, least, 3, least + 1, -4, 2147483647}));
}

TEST_F(Math, AFractionIsBelowOneAndOnlyANumberHasOne) {
  auto *values = shared<sycl::float4>(1, {-1.25F, -1e-20F, INFINITY, NAN});
  queue
      .single_task([=] {
        sycl::float4 whole;
        *values = sycl::fract(*values, &whole);
      })
      .wait();
  EXPECT_EQ(std::tuple(values->x(), values->y(), values->z()),
            std::tuple(0.75F, std::nextafter(1.0F, 0.0F), 0.0F));
  EXPECT_TRUE(std::isnan(values->w()));
}

template <class Vector> auto elements(const Vector &vector) {
  std::vector<double> values;
  values.reserve(Vector::size());
  for (std::size_t i = 0; i < Vector::size(); ++i)
    values.push_back(vector[i]);
  return values;
}

TEST_F(Math, VectorsWorkElementByElement) {
  using namespace sycl;
  using Values = std::vector<double>;
  static_assert(sizeof(float3) == 16 && alignof(double4) == 32 && sizeof(mfloat3) == 12);
  auto *out = shared<float4>(5);
  auto *masks = shared<int4>(2);
  const float4 in(float2(1, 2), 3, 4);
  queue
      .single_task([=] {
        out[0] = (in * 2) - in.swizzle<3, 2, 1, 0>();
        out[1] = in;
        out[1].odd() = in.lo() + 10;
        out[1].swizzle<0, 2>() *= 5.0F;
        out[2] = sycl::fmax(sycl::sqrt(in * in), 2.5F);
        out[3] = cross(in, float4(0, 1, 0, 0)) + dot(in, in);
        out[4] = select(in, -in, in > 2);
        masks[0] = in >= 3;
        masks[1] = (in / 2).convert<int, rounding_mode::rte>();
      })
      .wait();
  EXPECT_EQ(elements(out[0]), (Values{-2, 1, 4, 7}));
  EXPECT_EQ(elements(out[1]), (Values{5, 11, 15, 12}));
  EXPECT_EQ(elements(out[2]), (Values{2.5, 2.5, 3, 4}));
  EXPECT_EQ(elements(out[3]), (Values{27, 30, 31, 30}));
  EXPECT_EQ(elements(out[4]), (Values{1, 2, -3, -4}));
  EXPECT_EQ(elements(masks[0]), (Values{0, 0, -1, -1}));
  EXPECT_EQ(elements(masks[1]), (Values{0, 1, 2, 2}));
}

TEST_F(Math, AHalfRoundsAsOne) {
  using sycl::half;
  static_assert(sizeof(half) == 2 && std::is_same_v<decltype(half() * 2), half> &&
                std::is_same_v<decltype(half() * 2.0F), float>);
  half *out = shared<half>(5);
  const half large = 2048;
  queue
      .single_task([=] {
        out[0] = large + 1;
        out[1] = sycl::sqrt(large * 2);
        out[2] = large * large;
        out[3] = sycl::vec<float, 1>(large + 1.0F).convert<half, sycl::rounding_mode::rtp>()[0];
        out[4] = sycl::vec<float, 1>(-3.0F - large).convert<half, sycl::rounding_mode::rtz>()[0];
      })
      .wait();
  EXPECT_EQ(std::vector<float>(out, out + 5),
            (std::vector<float>{2048, 64, INFINITY, 2050, -2050}));
}

TEST_F(Math, AKernelPrints) {
  const std::string target = queue.get_device().get_info<sycl::info::device::version>();
  if (target.find("sm_") != 0)
    GTEST_SKIP() << "printf prints nothing on " << target;
  testing::internal::CaptureStdout();
  queue
      .submit([](sycl::handler &commands) {
        const sycl::stream out(100, 100, commands);
        commands.parallel_for(1, [=](sycl::id<1> at) {
#if !defined(__AMDGCN__) && !defined(__SPIRV__) // Which warn of it.
          printf("%d and %.1f ", 7, 2.5F);
          out << "at " << at << sycl::endl;
#endif
          (void)out, (void)at;
        });
      })
      .wait();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "7 and 2.5 at {0}\n");
}

} // namespace
} // namespace tenure::test
