// Accessors in kernels.
#include "buffers.h"

#include <numeric>

namespace tenure::test {
namespace {

using namespace sycl;
using Accessors = OnAQueue;

TEST_F(Accessors, ReadConstantDataAndWriteBack) {
  static const int source = 6;
  int result = 0;
  {
    buffer<int> to(&result, 1);
    buffer<int> from(&source, 1);
    buffer<const int> constant(&source, 1);
    queue.submit([&](handler &group) {
      const accessor read(from, group, read_only);
      const accessor alsoRead(constant, group);
      const accessor<int, 0> written(to, group);
      group.single_task([=] { written = read[0] + alsoRead[0] + written + 1; });
    });
  }
  EXPECT_EQ(result, 13);
}

TEST_F(Accessors, ARangedOneCountsFromItsOffset) {
  Ints cube(24);
  {
    buffer<int, 3> data(cube.data(), {2, 3, 4});
    queue.submit([&](handler &group) {
      const accessor part(data, group, {2, 2, 1}, {0, 1, 2}, write_only, no_init);
      group.parallel_for(part.get_range(), [=](item<3> at) { part[at] = 1; });
    });
    queue.submit([&](handler &group) {
      const auto part = data.get_access<access_mode::read_write>(group, {1, 2, 2}, {1, 1, 1});
      group.single_task([=] {
        int next = 0;
        for (int &element : part)
          element += next += 10;
        part[0][1][0] += part.get_multi_ptr<access::decorated::no>()[17];
      });
    });
  }
  EXPECT_EQ(cube,
            (Ints{0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 10, 21, 0, 0, 40, 41, 0}));
}

/// Not an aggregate, and its accessor is not its own member.
class Scale {
public:
  explicit Scale(const accessor<int> &data) : parts_(data, 2) {}
  void operator()(id<1> at) const { parts_.first[at] *= parts_.second; }

private:
  std::pair<accessor<int>, int> parts_;
};

TEST_F(Accessors, APlaceholderServesEachCommandThatRequiresIt) {
  Ints values{1, 2, 3};
  {
    buffer data(values);
    const accessor placeholder(data, range(2), id(1));
    const Scale scale(placeholder);
    sycl::queue other(context(queue.get_device()), queue.get_device());
    for (sycl::queue *on : {&queue, &other, &queue})
      on->submit([&](handler &group) {
        group.require(placeholder);
        group.parallel_for(2, [=](id<1> at) { scale(at); });
      });
    EXPECT_TRUE(throws(errc::kernel_argument, "require", [&] { queue.parallel_for(2, scale); }));
  }
  EXPECT_EQ(values, (Ints{1, 16, 24}));
}

TEST_F(Accessors, KernelsOfSeveralQueuesFollowTheirData) {
  buffer<int> data(64);
  buffer<int> high(data, 32, 32);
  sycl::queue other;
  const auto addIndex = [](sycl::queue &on, buffer<int> &to) {
    on.submit([&](handler &group) {
      const accessor all(to, group);
      group.parallel_for(all.size(),
                         [=](size_t i) { all[i] = (all[i] * 2) + static_cast<int>(i); });
    });
  };
  fillOnDevice(queue, data, 1);
  addIndex(other, data);
  addInHostTask(queue, high, 1);
  addIndex(other, high);
  addIndex(queue, data);
  const Ints seen = valueOf(data);
  EXPECT_EQ(seen[1], 7);
  EXPECT_EQ(seen[33], 179);
}

TEST_F(Accessors, ReductionsGoIntoBuffers) {
  Ints numbers(100);
  std::iota(numbers.begin(), numbers.end(), 1);
  int sum = 7;
  buffer<int> largest(1);
  {
    buffer input(numbers);
    buffer total(&sum, range(1));
    queue.submit([&](handler &group) {
      const accessor<const int> in = accessor(input, group);
      group.parallel_for(
          100, reduction(total, group, plus<>()),
          reduction(largest, group, 0, maximum<>(), property::reduction::initialize_to_identity()),
          [=](id<1> at, auto &all, auto &most) {
            all += in[at];
            most.combine(in[at]);
          });
    });
  }
  EXPECT_EQ(sum, 5057);
  EXPECT_EQ(valueOf(largest), Ints{100});
}

TEST_F(Accessors, TheFormsOfSycl121Work) {
  using mode = access::mode;
  Ints keys{0, 1, 1, 1, 0, 1, 0, 1};
  buffer<int> input(keys.data(), range<1>(8));
  buffer<int> counts(2);
  buffer<int> sizes(2);
  fillOnDevice(queue, counts, 0);
  queue.submit([&](handler &group) {
    const auto in = input.get_access<mode::read, access::target::constant_buffer>(group);
    const auto out = counts.get_access<mode::atomic, access::target::global_buffer>(group);
    const auto each = sizes.get_access<mode::discard_write>(group);
    const accessor<int, 1, mode::atomic, access::target::local> members(1, group);
    group.parallel_for(nd_range<1>(8, 4), [=](nd_item<1> item) {
      members[0].store(0);
      item.barrier();
      atomic_fetch_add(members[0], 1);
      out[in.get_pointer()[item.get_global_id(0)]].fetch_add(1);
      item.barrier();
      const global_ptr<int> start = each;
      if (item.get_local_id(0) == 0)
        start[item.get_group(0)] = members[0].load() + static_cast<int>(in.get_count());
    });
  });
  const auto seen = counts.get_access<mode::read>();
  EXPECT_EQ(Ints(seen.begin(), seen.end()), (Ints{3, 5}));
  EXPECT_EQ(valueOf(sizes), (Ints{12, 12}));
}

} // namespace
} // namespace tenure::test
