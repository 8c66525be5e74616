// The rarer ways to write a kernel, and the extensions that have device code.
#include "fixture.h"

#include <sycl/ext/oneapi/dot_product.hpp>
#include <sycl/ext/oneapi/experimental/group_load_store.hpp>

namespace tenure::test {
namespace {

namespace oneapi = sycl::ext::oneapi;
namespace experimental = oneapi::experimental;
using KernelForms = OnAQueue;
using Ints = std::vector<int>;

TEST_F(KernelForms, AHierarchicalKernelRunsItsGroupsCodeOnce) {
  int *out = shared<int>(2);
  queue
      .submit([&](sycl::handler &commands) {
        commands.parallel_for_work_group(sycl::range(2), sycl::range(3), [=](sycl::group<1> group) {
          int sum = 1000;
          sycl::private_memory<int> own(group);
          group.parallel_for_work_item(
              [&](sycl::h_item<1> at) { own(at) = static_cast<int>(at.get_global_id(0)); });
          group.parallel_for_work_item(4, [&](sycl::h_item<1> at) { sum += own(at); });
          out[group[0]] += sum;
        });
      })
      .wait();
  EXPECT_EQ(Ints(out, out + 2), (Ints{1000 + 0 + 1 + 2 + 0, 1000 + 3 + 4 + 5 + 3}));
}

TEST_F(KernelForms, AnOffsetMovesTheIdsAndNotTheLinearIds) {
  int *out = shared<int>(4);
  queue.parallel_for(sycl::range(2), sycl::id(10),
                     [=](sycl::item<1> at) { out[at.get_linear_id()] = static_cast<int>(at[0]); });
  queue.parallel_for(sycl::nd_range<1>(2, 1, 20), [=](sycl::nd_item<1> at) {
    out[2 + at.get_global_linear_id()] = static_cast<int>(at.get_global_id(0));
  });
  queue.wait();
  EXPECT_EQ(Ints(out, out + 4), (Ints{10, 11, 20, 21}));
}

TEST_F(KernelForms, AGroupCopiesAndVotesTogether) {
  int *data = shared<int>(16);
  std::iota(data, data + 8, 0);
  queue
      .submit([&](sycl::handler &commands) {
        const sycl::local_accessor<int> local(4, commands);
        commands.parallel_for(sycl::nd_range<1>(3, 3), [=](sycl::nd_item<1> at) {
          at.wait_for(
              at.async_work_group_copy(local.get_pointer(), sycl::global_ptr<int>(data), 4, 2));
          const size_t mine = oneapi::this_work_item::get_nd_item<1>().get_local_id(0);
          int pair[2]{local[3 - mine], 0};
          oneapi::group_ballot(at.get_sub_group(), mine != 1).extract_bits(pair[1]);
          experimental::group_store(at.get_group(), sycl::span(pair), data + 8,
                                    experimental::properties{experimental::data_placement_striped});
        });
      })
      .wait();
  EXPECT_EQ(Ints(data + 8, data + 14), (Ints{6, 4, 2, 0b101, 0b101, 0b101}));
}

TEST_F(KernelForms, AnOpportunisticGroupSharesOneAtomicOperation) {
  constexpr int count = 90;
  int *next = shared<int>(2), *slots = shared<int>(count / 3, -1);
  queue
      .parallel_for(
          sycl::nd_range<1>(count, count / 2),
          [=](sycl::nd_item<1> at) {
            const auto mine = static_cast<int>(at.get_global_id(0));
            if (mine % 3 != 0)
              return;
            using Counter =
                sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
            const auto group = experimental::this_kernel::get_opportunistic_group();
            const int sum = sycl::reduce_over_group(group, mine, sycl::plus<>());
            int first = 0;
            if (group.leader()) {
              first = Counter(next[0]).fetch_add(static_cast<int>(group.get_local_linear_range()));
              Counter(next[1]) += sum;
            }
            sycl::group_barrier(group);
            slots[sycl::group_broadcast(group, first) +
                  sycl::exclusive_scan_over_group(group, 1, sycl::plus<>())] = mine / 3;
          })
      .wait();
  Ints all(count / 3);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_TRUE(std::is_permutation(all.begin(), all.end(), slots));
  EXPECT_EQ(Ints(next, next + 2), (Ints{30, 3 * 29 * 30 / 2}));
}

TEST_F(KernelForms, ACaptureMayBeLargerThanADriversArguments) {
  std::array<int, 10'000> table{};
  std::iota(table.begin(), table.end(), 0);
  sycl::buffer<int> out(2);
  queue.submit([&](sycl::handler &commands) {
    const sycl::accessor into(out, commands, sycl::write_only, sycl::no_init);
    commands.parallel_for(2, [=](size_t at) { into[at] = table[9'998 + at]; });
  });
  table = {};
  const sycl::host_accessor result(out);
  EXPECT_EQ(Ints(result.begin(), result.end()), (Ints{9'998, 9'999}));
}

TEST_F(KernelForms, ACaptureKeepsItsAlignment) {
  int *out = shared<int>(2, 15);
  sycl::int16 wide(1);
  wide[15] = 7;
  queue
      .single_task([=] {
        const volatile auto address = reinterpret_cast<std::uintptr_t>(&wide);
        out[0] = wide[static_cast<size_t>(out[0])];
        out[1] = static_cast<int>(address % alignof(sycl::int16));
      })
      .wait();
  EXPECT_EQ(Ints(out, out + 2), (Ints{7, 0}));
}

TEST_F(KernelForms, AMultiPtrComesAfterNull) {
  const sycl::raw_global_ptr<int> some(shared<int>()), none;
  EXPECT_TRUE(nullptr < some && some > nullptr && none <= nullptr && nullptr >= none);
  EXPECT_FALSE(none > nullptr || some <= nullptr);
}

constexpr sycl::specialization_id<int> factor(3);
constexpr sycl::specialization_id<std::array<short, 5>> terms;

struct Scale {
  int *out;
  void operator()(sycl::kernel_handler constants) const {
    *out = constants.get_specialization_constant<factor>() *
           (1 + constants.get_specialization_constant<terms>()[4]);
  }
};

TEST_F(KernelForms, ASpecializationConstantComesFromTheHandlerOrTheBundle) {
  int *out = shared<int>(3);
  queue.single_task(Scale{out});
  queue.submit([&](sycl::handler &commands) {
    commands.set_specialization_constant<terms>({0, 0, 0, 0, 9});
    commands.single_task(Scale{out + 1});
  });
  auto input = sycl::get_kernel_bundle<Scale, sycl::bundle_state::input>(queue.get_context(),
                                                                         {queue.get_device()});
  EXPECT_TRUE(input.has_specialization_constant<factor>());
  EXPECT_TRUE(input.begin()->has_kernel(sycl::get_kernel_id<Scale>()));
  input.set_specialization_constant<factor>(7);
  queue.submit([&](sycl::handler &commands) {
    commands.use_kernel_bundle(sycl::build(input));
    EXPECT_TRUE(throws(sycl::errc::invalid, "bundle",
                       [&] { commands.set_specialization_constant<factor>(1); }));
    commands.single_task(Scale{out + 2});
  });
  queue.wait();
  EXPECT_EQ(Ints(out, out + 3), (Ints{3, 30, 7}));
}

experimental::device_global<const int[3],
                            decltype(experimental::properties{experimental::device_image_scope})>
    primes{2, 3, 5};

TEST_F(KernelForms, TheRarerNumbersWork) {
  using oneapi::bfloat16;
  int *out = shared<int>(10, 1);
  queue
      .single_task([=] {
        const int one = out[0];
        const auto real = static_cast<float>(one);
        out[0] = primes[one + 1];
        out[1] = static_cast<int>(bfloat16(256 * real) + 3); // A tie, between 258 and 260.
        out[2] = static_cast<int>(experimental::sqrt(sycl::marray<bfloat16, 2>(real, 81))[1]);
        out[3] = sycl::mad_sat(INT_MAX, one + 1, INT_MIN);
        out[4] = sycl::mad_sat(INT_MIN, one, -1);
        out[5] = sycl::upsample(static_cast<short>(-one), std::uint16_t{2});
        sycl::remquo(-1003 * real, 2.0F, &out[6]);
        sycl::lgamma_r(-2.5F * real, &out[7]);
        out[8] = oneapi::dot_acc(-one, 0x01020304U, 0);
        const sycl::vec<std::int64_t, 1> odd((std::int64_t{1} << 60) + one);
        out[9] = odd.convert<double, sycl::rounding_mode::rtp>()[0] == 0x1p60 + 256 ? 1 : 0;
      })
      .wait();
  EXPECT_EQ(Ints(out, out + 10),
            (Ints{5, 260, 9, INT_MAX - 1, INT_MIN, -65534, -(502 & 127), -1, -10, 1}));
}

} // namespace
} // namespace tenure::test
