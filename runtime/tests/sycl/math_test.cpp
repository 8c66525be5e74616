// vec, half, the built-in functions and printf.
#define SYCL_SIMPLE_SWIZZLES
#include "accuracy.h"
#include "fixture.h"

#include <array>
#include <climits>
#include <cmath>
#include <complex>
#include <map>
#include <random>

namespace tenure::test {
namespace {

using Math = OnAQueue;

/// Every pair of the values at which functions change, then seeded ones of every size.
template <class T> std::vector<Arguments<T>> argumentsToTry() {
  using Limits = std::numeric_limits<T>;
  const double epsilon = Limits::epsilon(), max = Limits::max();
  std::vector<T> edges{Limits::quiet_NaN()};
  for (const double edge : {0.0,
                            double(Limits::denorm_min()),
                            double(Limits::min()),
                            epsilon,
                            0.25,
                            0.5,
                            0.99999,
                            1 - (epsilon / 2),
                            1.0,
                            1 + epsilon,
                            1.5,
                            2.0,
                            2.5,
                            3.0,
                            M_PI,
                            30.5,
                            (1 / epsilon) + 1,
                            std::log(max),
                            2 * std::sqrt(max),
                            max,
                            HUGE_VAL})
    edges.insert(edges.end(), {T(edge), T(-edge)});
  const std::array powers{0,
                          1,
                          -1,
                          2,
                          -2,
                          3,
                          -3,
                          15,
                          -24,
                          150,
                          -1074,
                          (1 << 24) + 1,
                          -(1 << 28) - 255,
                          INT_MAX - 1,
                          INT_MAX,
                          INT_MIN};
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto unit = [&] { return std::ldexp(static_cast<double>(random() >> 11), -53); };
  const auto any = [&](int least, int most) {
    const double fraction = (2 * unit()) - 1;
    return T(std::ldexp(fraction, least + static_cast<int>(random() % (most - least + 1))));
  };
  std::vector<Arguments<T>> all;
  for (size_t i = 0; i < edges.size(); ++i)
    for (size_t j = 0; j < edges.size(); ++j)
      all.push_back({edges[i], edges[j], edges[random() % edges.size()], T(unit()), T(unit()),
                     T(unit()), powers[j % powers.size()]});
  for (int i = 0; i < 3000; ++i) {
    const int least = i % 3 == 0 ? Limits::min_exponent - Limits::digits : -2;
    const int most = i % 3 == 0 ? Limits::max_exponent : (i % 3 == 1 ? 3 : 8);
    all.push_back({any(least, most), any(least, most), any(least, most), T(unit()), T(unit()),
                   T(unit()), static_cast<int>(random() % 81) - 40});
  }
  return all;
}

/// In ulps. It is infinite if a NaN, an infinity or a zero is not the one required.
template <class T>
Exact errorOf(Exact got, Exact wanted, Tolerance tolerance, const Arguments<T> &given) {
  const auto tiny = [](Exact x) {
    return x != 0 && std::fabs(x) < std::numeric_limits<float>::min();
  };
  if (tolerance == MayFlush && sizeof(T) == 4 && got == 0 &&
      (tiny(wanted) || tiny(given.x) || tiny(given.y)))
    return 0;
  if (std::isnan(got) || std::isnan(wanted))
    return std::isnan(got) && std::isnan(wanted) ? 0 : HUGE_VALL;
  if (wanted == 0 && (tolerance == Relative || tolerance == MayFlush))
    return got == 0 && std::signbit(got) == std::signbit(wanted) ? 0 : HUGE_VALL;
  if (std::isinf(wanted))
    return got == wanted ? 0 : HUGE_VALL;
  // An infinity counts as the value that would follow the largest.
  const Exact beyond = std::ldexp(1.0L, std::numeric_limits<T>::max_exponent);
  return std::fabs(std::clamp(got, -beyond, beyond) - std::clamp(wanted, -beyond, beyond)) /
         exact::ulp<T>(tolerance == Absolute ? std::fmax(std::fabs(wanted), 1) : wanted);
}

template <class T> class Accuracy : public OnAQueue {};
using Reals = testing::Types<sycl::half, float, double>;
TYPED_TEST_SUITE(Accuracy, Reals, );

TYPED_TEST(Accuracy, EveryFunctionIsWithinItsUlps) {
  using T = TypeParam;
  const std::vector<Arguments<T>> all = argumentsToTry<T>();
  size_t functions = 0;
  eachExactValue(all[0], [&](auto...) { ++functions; });
  auto *in = this->template shared<Arguments<T>>(all.size());
  std::copy(all.begin(), all.end(), in);
  T *out = this->template shared<T>(all.size() * functions);
  this->queue
      .parallel_for(all.size(), [=](sycl::id<1> i) { evaluate(in[i], out + (i * functions)); })
      .wait();

  std::map<std::string, std::pair<Exact, std::string>> worst;
  for (const Arguments<T> &given : all)
    eachExactValue(given, [&](const char *call, double ulps, Tolerance tolerance, Exact wanted) {
      const Exact got = *out++, error = errorOf(got, wanted, tolerance, given);
      // A half is computed as a float. The margin is for the rounding of `wanted` itself.
      if (error <= (sizeof(T) == 2 ? std::min(ulps, 1.0) : ulps) * 1.002 ||
          error <= worst[call].first)
        return;
      std::array<char, 300> text{};
      std::snprintf(text.data(), text.size(),
                    "is %Lg ulp off: %La for %La, with x=%a y=%a z=%a n=%d", error, got, wanted,
                    double(given.x), double(given.y), double(given.z), given.n);
      worst[call] = {error, text.data()};
    });
  for (const auto &[call, failure] : worst)
    ADD_FAILURE() << call << " " << failure.second;
}

TEST_F(Math, TheStandardLibrarysFunctionsWorkInAKernel) {
  const auto compute = [](auto x) {
    using T = decltype(x);
    return std::sin(x) + std::pow(x, x) + std::fmin(std::fabs(-x), T(1)) +
           std::abs(std::exp(std::complex(x, x)) / std::complex(x, T(1))) +
           ::log(static_cast<double>(x));
  };
  auto *out = shared<double>(3, 1.25);
  queue
      .single_task([=] {
        out[0] = compute(static_cast<float>(out[0]));
        out[1] = compute(out[1]);
        out[2] = ::cosf(static_cast<float>(out[2]));
      })
      .wait();
  EXPECT_NEAR(out[0], compute(1.25), 2e-5);
  EXPECT_NEAR(out[1], compute(1.25), 5e-14);
  EXPECT_NEAR(out[2], std::cos(1.25), 1e-6);
}

TEST_F(Math, AFusedMultiplyAddOfHalvesRoundsOnce) {
  // The product is halfway between two halves, and a float would lose the sum's last term.
  auto *values = shared<sycl::half3>(1, {3, 683, 0x1p-24F});
  queue.single_task([=] { values->x() = sycl::fma(values->x(), values->y(), values->z()); }).wait();
  EXPECT_EQ(static_cast<float>(values->x()), 2050);
}

TEST_F(Math, IntegerFunctionsAreRightForEveryPairOfBytes) {
  using Results = sycl::vec<std::int8_t, 16>;
  auto *out = shared<Results>(1 << 16);
  queue
      .parallel_for(1 << 16,
                    [=](sycl::id<1> i) {
                      using namespace sycl;
                      const auto x = static_cast<std::int8_t>(i[0] >> 8),
                                 y = static_cast<std::int8_t>(i[0]);
                      out[i] = Results(abs(x), abs_diff(x, y), add_sat(x, y), sub_sat(x, y),
                                       hadd(x, y), rhadd(x, y), mul_hi(x, y), mad_hi(x, y, x),
                                       rotate(x, y), clz(x), ctz(x), popcount(x), sycl::min(x, y),
                                       sycl::max(x, y), bitselect(x, y, std::int8_t{15}),
                                       sycl::clamp(x, std::int8_t{-4}, std::int8_t{9}));
                    })
      .wait();
  for (int i = 0; i < 1 << 16; ++i) {
    const int x = (((i >> 8) + 128) % 256) - 128, y = ((i + 128) % 256) - 128, bits = i >> 8;
    const std::array<int, 16> wanted{std::abs(x),
                                     std::abs(x - y),
                                     std::clamp(x + y, -128, 127),
                                     std::clamp(x - y, -128, 127),
                                     (x + y) >> 1,
                                     (x + y + 1) >> 1,
                                     (x * y) >> 8,
                                     ((x * y) >> 8) + x,
                                     (bits * 257) >> (8 - (y & 7)),
                                     __builtin_clz((bits << 24) | (1U << 23)),
                                     __builtin_ctz(bits | 256),
                                     __builtin_popcount(bits),
                                     std::min(x, y),
                                     std::max(x, y),
                                     (x & ~15) | (y & 15),
                                     std::clamp(x, -4, 9)};
    for (size_t f = 0; f < wanted.size(); ++f)
      if (out[i][f] != static_cast<std::int8_t>(wanted[f]))
        FAIL() << "function " << f << " of " << x << " and " << y;
  }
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

TEST_F(Math, AFunctionMayWriteItsSecondResultOverItsArgument) {
  using Values = std::vector<double>;
  auto *out = shared<sycl::float2>(4, {-1.25F, 6.0F});
  auto *exponents = shared<sycl::int2>(2);
  queue
      .single_task([=] {
        out[1] = sycl::fract(out[0], &out[0]);
        exponents[0] = sycl::ilogb(out[2]);
        out[3] = sycl::ldexp(sycl::frexp(out[2], &exponents[1]), sycl::int2(1, 4));
      })
      .wait();
  EXPECT_EQ(elements(out[0]), (Values{-2, 6}));
  EXPECT_EQ(elements(out[1]), (Values{0.75, 0}));
  EXPECT_EQ(elements(out[3]), (Values{-1.25, 12}));
  EXPECT_EQ(elements(sycl::int4(exponents[0], exponents[1])), (Values{0, 2, 1, 3}));
}

TEST_F(Math, ASwizzleIsAViewOfItsVector) {
  using namespace sycl;
  using Values = std::vector<double>;
  auto *out = shared<float4>(9, {1, 2, 3, 4});
  auto *wide = shared<float8>();
  queue
      .single_task([=] {
        out[0].lo().x() = 9;
        out[0].swizzle<3, 2>()[1] = 8;
        const auto view = out[1].lo();
        out[1].x() = 5;
        ++(view += 10.0F);
        out[1].w() = view[0];
        out[2].hi().load(1, &out[0][0]);
        out[3].wzyx() = out[3].xyzw(); // The two sides overlap.
        out[4].xyz().hi() = 7.0F;      // The second element of this `hi` does not exist.
        out[5] = float4(-out[5].zw(), sycl::fmax(out[5].xy() * out[5].yx(), out[5].xz()));
        out[6].swizzle<1>() = out[6].swizzle<0>() + out[6].swizzle<3>();
        out[6].x() += out[6].swizzle<1>();
        out[7] += out[7].wwxx();
        const auto copy = (out[8] * 2).hi(); // Of a temporary.
        out[8].even() = select(copy, out[8].lo(), out[8].hi() > 3);
        wide->lo().hi() = float2(7, 6);
      })
      .wait();
  const std::array<Values, 9> wanted{{{9, 2, 8, 4},
                                      {16, 13, 3, 16},
                                      {1, 2, 8, 4},
                                      {4, 3, 2, 1},
                                      {1, 2, 7, 4},
                                      {-3, -4, 2, 3},
                                      {6, 5, 3, 4},
                                      {5, 6, 4, 5},
                                      {6, 2, 2, 4}}};
  for (size_t i = 0; i < wanted.size(); ++i)
    EXPECT_EQ(elements(out[i]), wanted[i]) << "vector " << i;
  EXPECT_EQ(elements(*wide), (Values{0, 0, 7, 6, 0, 0, 0, 0}));
  static_assert(std::is_same_v<decltype(std::declval<const float4 &>().lo().x()), const float &>);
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
          out << "at " << at << sycl::hex << sycl::showbase << sycl::setw(5) << 255 << ' '
              << sycl::fixed << sycl::setprecision(2) << 0.5F << sycl::endl;
#endif
          (void)out, (void)at;
        });
      })
      .wait();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "7 and 2.5 at {0} 0xff 0.50\n");
}

TEST(BuiltIns, TakeWhatConvertsToAScalarAndSyclsTemplateArguments) {
  float nine = 9, whole = 0;
  const sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device> ref(nine);
  static_assert(std::is_same_v<decltype(sycl::sqrt(ref)), float>);
  EXPECT_EQ(sycl::sqrt(ref), 3);
  const sycl::half two = 2;
  EXPECT_EQ(sycl::pown(std::cref(two), std::integral_constant<int, 3>()), 8);
  EXPECT_EQ(sycl::modf<float *>(2.5F, &whole), 0.5F);
  EXPECT_EQ(sycl::step<sycl::float2>(1, {0, 2}).y(), 1);
}

TEST(Half, TheHostConvertsAsTheCompilerDoes) {
  using sycl::bit_cast;
  for (std::uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
    const auto narrow = bit_cast<_Float16>(static_cast<std::uint16_t>(bits));
    const auto wide = bit_cast<std::uint32_t>(static_cast<float>(narrow));
    ASSERT_EQ(bit_cast<std::uint32_t>(static_cast<float>(bit_cast<sycl::half>(narrow))), wide);
    // Around each tie between normal numbers, and between subnormal ones.
    const auto small = bit_cast<std::uint32_t>(static_cast<float>(bits) * 0x1p-25F);
    for (const std::uint32_t tie : {wide + 0x1000, small})
      for (const std::uint32_t near : {tie - 1, tie, tie + 1}) {
        const auto value = bit_cast<float>(near);
        ASSERT_EQ(bit_cast<std::uint16_t>(sycl::half(value)),
                  bit_cast<std::uint16_t>(static_cast<_Float16>(value)))
            << value;
      }
  }
}

} // namespace
} // namespace tenure::test
