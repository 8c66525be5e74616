// Kernel ids, bundles, device globals, source text and native handles.
#include "fixture.h"

#include <algorithm>

namespace tenure::test {

class Stores;
sycl::ext::oneapi::experimental::device_global<int> counter{40};

namespace {

using namespace sycl;
using Bundles = OnAQueue;

ext::oneapi::experimental::device_global<double[3]> table;

void store(handler &commands, int *to) {
  commands.single_task<Stores>([=] { *to = 7; });
}

TEST_F(Bundles, LinkingTakesTheDevicesThatAllHave) {
  const std::vector<device> devices = queue.get_device().get_platform().get_devices();
  if (devices.size() < 2)
    GTEST_SKIP() << "the platform has one device";
  const context both(devices);
  const auto objectFor = [&](const std::vector<device> &some) {
    return get_kernel_bundle<Stores, bundle_state::object>(both, some);
  };
  const std::vector bundles{objectFor(devices), objectFor({devices[0]})};
  EXPECT_EQ(link(bundles).get_devices(), std::vector{devices[0]});
  EXPECT_EQ(link(bundles, {devices[0]}).get_devices(), std::vector{devices[0]});
  EXPECT_TRUE(throws(errc::invalid, "not one of", [&] { link(bundles, {devices[1]}); }));
  EXPECT_TRUE(throws(errc::invalid, "context", [&] {
    has_kernel_bundle<bundle_state::executable>(context(devices[0]), {devices[1]},
                                                {get_kernel_id<Stores>()});
  }));
}

TEST_F(Bundles, AKernelRunsFromTheBundleThatHasIt) {
  const kernel_id id = get_kernel_id<Stores>();
  const std::vector<kernel_id> ids = get_kernel_ids();
  EXPECT_EQ(std::count(ids.begin(), ids.end(), id), 1);
  EXPECT_TRUE(is_compatible<Stores>(queue.get_device()));
  const auto bundle = link(compile(
      get_kernel_bundle<bundle_state::input>(queue.get_context(), {queue.get_device()}, {id})));
  EXPECT_TRUE(bundle.has_kernel(id));
  EXPECT_EQ(
      bundle.get_kernel(id),
      (get_kernel_bundle<Stores, bundle_state::executable>(queue.get_context()).get_kernel(id)));
  int *result = shared<int>();
  queue
      .submit([&](handler &commands) {
        commands.use_kernel_bundle(bundle);
        store(commands, result);
      })
      .wait();
  EXPECT_EQ(*result, 7);

  sycl::queue elsewhere(context(queue.get_device()), queue.get_device());
  EXPECT_TRUE(throws(errc::invalid, "another context", [&] {
    elsewhere.submit([&](handler &commands) { commands.use_kernel_bundle(bundle); });
  }));
}

TEST_F(Bundles, EachContextHasItsOwnInstanceOfADeviceGlobal) {
  const auto countOn = [](sycl::queue &on) {
    const double written[2]{1, 2};
    int seen = 0;
    on.copy(written, table, 2, 1).wait();
    on.single_task([] {
        counter = counter + static_cast<int>(table[0] + table[1] + table[2]);
      }).wait();
    on.copy(counter, &seen).wait();
    return seen;
  };
  for (int round = 0; round < 2; ++round) {
    sycl::queue fresh(context(queue.get_device()), queue.get_device());
    EXPECT_EQ(countOn(fresh), 43);
    EXPECT_EQ(countOn(fresh), 46);
  }
  const double four[4]{};
  EXPECT_TRUE(throws(errc::invalid, "do not fit", [&] { queue.copy(four, table, 4); }));
}

TEST_F(Bundles, SourceTextIsBuiltLinkedAndLaunched) {
  const auto compiled = [&](const std::string &text) {
    return ext::tenure::compile_source(queue.get_context(), {queue.get_device()}, text);
  };
  try {
    compiled("");
  } catch (const exception &error) {
    ASSERT_NE(std::string(error.what()).find("was not found"), std::string::npos) << error.what();
    GTEST_SKIP() << error.what();
  }
  const kernel scale =
      link({compiled("TENURE_EXPORT int twice(int x) { return 2 * x; }"),
            compiled(
                "TENURE_IMPORT int twice(int); TENURE_KERNEL(scale, int *data; int add;) {"
                "  const auto i = tenure::on_device::globalId(0); data[i] = twice(i) + add; }")})
          .ext_tenure_get_kernel("scale");
  int *data = shared<int>(600);
  queue
      .submit([&](handler &commands) {
        commands.set_args(data, 5);
        commands.parallel_for(599, scale);
      })
      .wait();
  EXPECT_EQ(std::tuple(data[0], data[598], data[599]), std::tuple(5, 1201, 0));
  EXPECT_TRUE(
      throws(errc::build, "undeclared identifier 'oops'", [&] { compiled("int x = oops;"); }));
}

TEST_F(Bundles, ABorrowedNativeKernelIsGivenBackAfterItsWork) {
  constexpr backend offload = backend::ext_tenure_offload;
  const kernel built =
      get_kernel_bundle<Stores, bundle_state::executable>(queue.get_context()).get_kernel<Stores>();
  ext::tenure::native_kernel native = get_native<offload>(built);
  bool givenBack = false;
  native.give_back = [&] { givenBack = true; };
  int *result = shared<int>();
  queue.submit([&](handler &commands) {
    commands.set_args(result, nullptr);
    commands.single_task(make_kernel<offload>(native, queue.get_context()));
  });
  EXPECT_FALSE(givenBack);
  queue.wait();
  EXPECT_TRUE(givenBack);
  EXPECT_EQ(*result, 7);
}

TEST_F(Bundles, SayWhichKernelsAndDevicesTheyHave) {
  const context in = queue.get_context();
  const device target = queue.get_device();
  const kernel_id id = get_kernel_id<Stores>();
  const auto once = get_kernel_bundle<bundle_state::executable>(in, {target, target}, {id, id});
  EXPECT_EQ(once.get_devices(), std::vector{target});
  const std::vector<kernel_id> ids = join(std::vector{once, once}).get_kernel_ids();
  EXPECT_EQ(std::count(ids.begin(), ids.end(), id), 1);
  EXPECT_TRUE(once.get_kernel(id).get_kernel_bundle().has_kernel(id, target));
  for (const device &other : device::get_devices())
    EXPECT_EQ(once.has_kernel(id, other), other == target);
  EXPECT_TRUE(has_kernel_bundle<bundle_state::executable>(in, {target}, {id}));
  EXPECT_TRUE(has_kernel_bundle<bundle_state::executable>(in, {target}, {}));
  EXPECT_TRUE(sycl::join<bundle_state::executable>({}).empty());

  const std::vector<device> none;
  EXPECT_TRUE(throws(errc::invalid, "needs a device",
                     [&] { get_kernel_bundle<bundle_state::executable>(in, none); }));
  const auto elsewhere = get_kernel_bundle<Stores, bundle_state::executable>(context(target));
  EXPECT_TRUE(
      throws(errc::invalid, "different contexts", [&] { join(std::vector{once, elsewhere}); }));
}

TEST_F(Bundles, AKernelObjectNeedsAllItsArguments) {
  const kernel object =
      get_kernel_bundle<Stores, bundle_state::executable>(queue.get_context()).get_kernel<Stores>();
  EXPECT_TRUE(throws(errc::kernel_argument, "was not set", [&] {
    queue.submit([&](handler &commands) {
      commands.set_arg(1, nullptr);
      commands.single_task(object);
    });
  }));
  ext::tenure::native_kernel native = get_native<backend::ext_tenure_offload>(object);
  native.give_back = [] {};
  const kernel adopted = make_kernel<backend::ext_tenure_offload>(native, queue.get_context());
  EXPECT_TRUE(throws(errc::invalid, "no bundle", [&] { adopted.get_kernel_bundle(); }));
}

TEST_F(Bundles, AKernelWaitsBehindAHostTask) {
  int *value = shared<int>();
  const event first = queue.submit([&](handler &commands) { store(commands, value); });
  const event task = queue.submit([&](handler &commands) {
    commands.depends_on(first);
    commands.host_task([=] { *value *= 2; });
  });
  queue.single_task(task, [=] { ++*value; }).wait();
  EXPECT_EQ(*value, 15);
}

} // namespace
} // namespace tenure::test
