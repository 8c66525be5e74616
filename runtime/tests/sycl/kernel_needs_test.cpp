// Kernel attributes and specialization constants, on the mock's devices, whose limits are known.
#include "fixture.h"

#include <thread>

namespace tenure::test {
namespace {

using namespace sycl;
using KernelNeeds = OnAQueue;
namespace specific = info::kernel_device_specific;

struct Plain {
  void operator()(nd_item<1> /*at*/) const {}
};
struct TwoByFour {
  [[sycl::reqd_work_group_size(2, 4)]] [[sycl::reqd_sub_group_size(32)]] void
  operator()(nd_item<2> /*at*/) const {}
};
struct Hierarchical {
  [[sycl::reqd_work_group_size(4)]] void operator()(group<1> /*own*/) const {}
};
struct AnyGroup {
  void operator()(group<1> /*own*/) const {}
};
struct TooDeep {
  [[sycl::reqd_work_group_size(2048, 1, 1)]] void operator()(nd_item<3> /*at*/) const {}
};
struct TooLarge {
  [[sycl::reqd_work_group_size(64, 64)]] void operator()(nd_item<2> /*at*/) const {}
};
struct Narrow {
  [[sycl::reqd_sub_group_size(8)]] void operator()(nd_item<1> /*at*/) const {}
};
struct WithDoubles {
  [[sycl::device_has(aspect::gpu, aspect::fp64)]] void operator()() const {}
};
struct WithImages {
  [[sycl::device_has(aspect::gpu, aspect::image)]] void operator()() const {}
};

template <class Name> kernel kernelOf(const queue &on) {
  return get_kernel_bundle<Name, bundle_state::executable>(on.get_context())
      .template get_kernel<Name>();
}

TEST_F(KernelNeeds, ALaunchMustHaveTheRequiredGroups) {
  const auto over = [&](range<2> size, const auto &what) {
    return throws(errc::nd_range, "required", [&] {
      queue.submit(
          [&](handler &commands) { commands.parallel_for(nd_range<2>({8, 8}, size), what); });
    });
  };
  EXPECT_FALSE(over({2, 4}, TwoByFour()));
  EXPECT_TRUE(over({2, 2}, TwoByFour()));
  EXPECT_TRUE(over({4, 4}, TwoByFour()));
  EXPECT_TRUE(over({4, 4}, kernelOf<TwoByFour>(queue)));
  EXPECT_TRUE(throws(errc::nd_range, "required", [&] {
    queue.submit([](handler &commands) {
      commands.ext_tenure_launch(nd_range<1>(1, 1), get_kernel_id<TwoByFour>());
    });
  }));
  const auto looped = [&](size_t size, const auto &what) {
    queue.submit(
        [&](handler &commands) { commands.parallel_for_work_group(range(1), range(size), what); });
  };
  looped(4, Hierarchical());
  looped(1024, AnyGroup());
  EXPECT_TRUE(throws(errc::nd_range, "required", [&] { looped(2, Hierarchical()); }));
}

TEST_F(KernelNeeds, AKernelIsRefusedByADeviceThatLacksWhatItNeeds) {
  const auto isRefused = [&](const char *why, const auto &space, const auto &what) {
    return throws(errc::kernel_not_supported, why, [&] { queue.parallel_for(space, what); });
  };
  EXPECT_TRUE(isRefused("in its dimension", nd_range<3>({2048, 1, 1}, {2048, 1, 1}), TooDeep()));
  EXPECT_TRUE(isRefused("work-group of 4096", nd_range<2>({64, 64}, {64, 64}), TooLarge()));
  EXPECT_TRUE(isRefused("sub-groups of 8", nd_range<1>(8, 8), Narrow()));
  sycl::queue(device::get_devices().back()).parallel_for(nd_range<1>(8, 8), Narrow()).wait();
  queue.single_task(WithDoubles());
  EXPECT_TRUE(
      throws(errc::kernel_not_supported, "needs aspect", [&] { queue.single_task(WithImages()); }));

  EXPECT_FALSE(is_compatible<WithImages>(queue.get_device()));
  const auto all = get_kernel_bundle<bundle_state::executable>(queue.get_context());
  EXPECT_TRUE(all.has_kernel<WithDoubles>() && !all.has_kernel<WithImages>());
}

TEST_F(KernelNeeds, AKernelReportsItsAttributes) {
  const device target = queue.get_device();
  queue.parallel_for(nd_range<1>(1, 1), Plain());
  const kernel plain = kernelOf<Plain>(queue);
  const kernel fixed = kernelOf<TwoByFour>(queue);
  EXPECT_EQ(plain.get_info<info::kernel::attributes>(), "");
  EXPECT_EQ(fixed.get_info<info::kernel::attributes>(),
            "reqd_work_group_size(2,4) reqd_sub_group_size(32)");
  EXPECT_EQ(plain.get_info<specific::compile_work_group_size>(target), range(0, 0, 0));
  EXPECT_EQ(fixed.get_info<specific::compile_work_group_size>(target), range(2, 4, 1));
  EXPECT_EQ(fixed.get_info<specific::work_group_size>(target), 8U);
  EXPECT_GE(plain.get_info<specific::work_group_size>(target), 256U);
  EXPECT_EQ(plain.get_info<specific::max_sub_group_size>(target), 32U);
  const sycl::queue intel(device::get_devices().back());
  const kernel narrow = kernelOf<Narrow>(intel);
  EXPECT_EQ(narrow.get_info<info::kernel::attributes>(), "reqd_sub_group_size(8)");
  EXPECT_EQ(narrow.get_info<specific::max_sub_group_size>(intel.get_device()), 8U);
}

ext::oneapi::experimental::device_global<int[2]> pair;

TEST_F(KernelNeeds, ACopyOfAGlobalKeepsItsPlaceBehindAHostTask) {
  std::array<int, 2> values{};
  const event task = hostTask(queue, [&] { values = {3, 4}; });
  const event written = queue.copy(values.data(), pair, 2, 0, task);
  const event added = queue.single_task(written, [] { pair[1] += pair[0]; });
  queue.copy(pair, values.data(), 1, 1, added).wait();
  EXPECT_EQ(values[0], 7);
  EXPECT_TRUE(
      throws(errc::invalid, "device_global of 8", [&] { queue.copy(pair, values.data(), 0, 3); }));
}

constexpr specialization_id<int> first(1), second(2), unread(3);

struct Sum {
  int *out;
  void operator()(kernel_handler constants) const {
    *out = constants.get_specialization_constant<first>() +
           constants.get_specialization_constant<second>();
  }
};

TEST_F(KernelNeeds, AHandlerKeepsEachConstantThatItIsGiven) {
  int *out = shared<int>();
  queue
      .submit([&](handler &commands) {
        EXPECT_EQ(commands.get_specialization_constant<first>(), 1);
        commands.set_specialization_constant<first>(10);
        EXPECT_EQ(commands.get_specialization_constant<second>(), 2);
        commands.set_specialization_constant<second>(20);
        EXPECT_EQ(commands.get_specialization_constant<first>(), 10);
        EXPECT_TRUE(throws(errc::invalid, "cannot use a bundle", [&] {
          commands.use_kernel_bundle(kernelOf<Sum>(queue).get_kernel_bundle());
        }));
        commands.single_task(Sum{out});
      })
      .wait();
  EXPECT_EQ(*out, 30);
}

TEST_F(KernelNeeds, ABundleTakesItsConstantsWithItAndMayBeSharedByThreads) {
  const context in = queue.get_context();
  auto input = get_kernel_bundle<Sum, bundle_state::input>(in);
  auto other = get_kernel_bundle<Sum, bundle_state::input>(in);
  EXPECT_TRUE(input.contains_specialization_constants() &&
              !input.has_specialization_constant<unread>());
  std::thread sets([&] { input.set_specialization_constant<first>(10), input.begin(); });
  EXPECT_EQ(input.get_specialization_constant<second>(), 2);
  EXPECT_FALSE(compile(input).empty());
  EXPECT_NE(input.begin(), input.end());
  sets.join();
  other.set_specialization_constant<second>(20);
  const auto built = link(compile(join(std::vector{input, other}), {queue.get_device()}));
  EXPECT_EQ(built.get_specialization_constant<first>(), 10);
  int *out = shared<int>();
  queue
      .submit([&](handler &commands) {
        commands.use_kernel_bundle(built);
        EXPECT_TRUE(throws(errc::invalid, "bundle",
                           [&] { commands.get_specialization_constant<first>(); }));
        commands.single_task(Sum{out});
      })
      .wait();
  EXPECT_EQ(*out, 30);

  const auto none =
      get_kernel_bundle<bundle_state::executable>(in, [](const auto &) { return false; });
  EXPECT_TRUE(throws(errc::kernel_not_supported, "not in the command group's bundle", [&] {
    queue.submit([&](handler &commands) {
      commands.use_kernel_bundle(none), commands.single_task(Sum{out});
    });
  }));
}

} // namespace
} // namespace tenure::test
