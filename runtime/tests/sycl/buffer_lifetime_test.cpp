// How buffers begin and end, and the order of their uses. No kernel, so it runs under the
// sanitizers.
#include "buffers.h"

#include <future>
#include <list>
#include <numeric>
#include <sstream>
#include <thread>
#include <unordered_set>

namespace tenure::test {
namespace {

using namespace sycl;
using Buffers = OnAQueue;

/// Holds back the later uses of a buffer, until it is opened.
class Gate {
public:
  Gate(sycl::queue &on, buffer<int> &held) {
    on.submit([&](handler &group) {
      const accessor all(held, group, read_write_host_task);
      group.host_task([opened = opened_.get_future()] { opened.wait(); });
    });
  }
  void open() { opened_.set_value(); }

private:
  std::promise<void> opened_;
};

template <class T> struct Counting {
  using value_type = T;
  explicit Counting(std::atomic<int> *live) : live(live) {}
  template <class U> Counting(const Counting<U> &other) : live(other.live) {}
  T *allocate(size_t count) { return ++*live, std::allocator<T>().allocate(count); }
  void deallocate(T *memory, size_t count) {
    --*live, std::allocator<T>().deallocate(memory, count);
  }
  std::atomic<int> *live;
};

TEST_F(Buffers, WriteBackToWhatTheyMayChange) {
  Ints pointed{1, 2};
  Ints contained{1, 2};
  const Ints constant{1, 2};
  const std::list<int> listed{1, 2};
  const std::shared_ptr<int[]> owned(new int[2]{1, 2});
  std::istringstream text("1 2");
  {
    std::vector<buffer<int>> all{{pointed.data(), 2},
                                 {contained},
                                 {constant},
                                 {constant.data(), 2},
                                 {listed.begin(), listed.end()},
                                 {owned, 2},
                                 {std::istream_iterator<int>(text), std::istream_iterator<int>()}};
    for (buffer<int> &each : all) {
      EXPECT_EQ(readOnDevice(queue, each), (Ints{1, 2}));
      fillOnDevice(queue, each, 5);
      addInHostTask(queue, each, 1);
      EXPECT_EQ(readOnDevice(queue, each), (Ints{6, 6}));
      fillOnDevice(queue, each, 7);
    }
  }
  EXPECT_EQ(pointed, (Ints{7, 7}));
  EXPECT_EQ(contained, (Ints{7, 7}));
  EXPECT_EQ(owned[1], 7);
  EXPECT_EQ(constant, (Ints{1, 2}));
  EXPECT_EQ(listed.back(), 2);
}

TEST_F(Buffers, FinalDataSaysWhereTheValueGoes) {
  const auto endWith = [&](const auto &configure) {
    Ints source{1, 2};
    buffer<int> data(source);
    configure(data);
    fillOnDevice(queue, data, 9);
    data = buffer<int>(0);
    return source;
  };
  const Ints untouched{1, 2};
  Ints pointed(2);
  std::list<int> appended;
  const std::shared_ptr<int[]> watched(new int[2]{});
  EXPECT_EQ(endWith([](auto &data) { data.set_final_data(); }), untouched);
  EXPECT_EQ(endWith([](auto &data) { data.set_write_back(false); }), untouched);
  EXPECT_EQ(endWith([](auto &data) { data.set_write_back(false), data.set_write_back(); }),
            (Ints{9, 9}));
  EXPECT_EQ(endWith([&](auto &data) { data.set_final_data(pointed.data()); }), untouched);
  EXPECT_EQ(endWith([&](auto &data) { data.set_final_data(std::weak_ptr(watched)); }), untouched);
  endWith([&](auto &data) { data.set_final_data(std::back_inserter(appended)); });
  endWith([](auto &data) { data.set_final_data(std::weak_ptr(std::make_shared<int>())); });
  EXPECT_EQ(pointed, (Ints{9, 9}));
  EXPECT_EQ(watched[1], 9);
  EXPECT_EQ(appended, (std::list{9, 9}));

  buffer<int>(untouched).set_final_data(pointed.data());
  EXPECT_EQ(pointed, (Ints{9, 9})) << "nothing could have written it";
  {
    buffer forced(untouched);
    forced.set_final_data(pointed.data());
    forced.set_write_back();
  }
  EXPECT_EQ(pointed, untouched);
}

TEST_F(Buffers, ThoseWithNoMemoryOfTheUsersEndWithoutWaiting) {
  const Ints start{3, 3};
  std::vector<buffer<int>> all{
      {range(2)}, {start.begin(), start.end()}, {std::shared_ptr<int[]>(new int[2]), 2}};
  while (!all.empty()) {
    Ints seen(2);
    Gate gate(queue, all.back());
    fillOnDevice(queue, all.back(), 4);
    queue.submit([&](handler &group) { group.copy(accessor(all.back(), group), seen.data()); });
    all.pop_back();
    gate.open();
    queue.wait();
    EXPECT_EQ(seen, (Ints{4, 4}));
  }
}

TEST_F(Buffers, OneOverConstantMemoryWaitsForItsReaders) {
  Ints source{1, 2};
  Ints seen(2);
  std::thread opener;
  {
    buffer<int> data(std::as_const(source));
    std::promise<void> opened;
    const event held = queue.submit([&](handler &group) {
      group.host_task([wanted = opened.get_future()] { wanted.wait(); });
    });
    queue.submit([&](handler &group) {
      group.depends_on(held);
      group.copy(accessor(data, group, read_only), seen.data());
    });
    opener = std::thread([opened = std::move(opened)]() mutable { opened.set_value(); });
  }
  EXPECT_EQ(seen, (Ints{1, 2}));
  opener.join();
}

TEST_F(Buffers, AHostTaskMayHoldTheLastCopy) {
  for (const bool usedLater : {false, true}) {
    Ints result{1};
    std::promise<void> dropped;
    {
      buffer data(result);
      queue.submit([&](handler &group) {
        const accessor all(data, group, read_write_host_task);
        group.host_task([data, all, wanted = dropped.get_future()] {
          wanted.wait();
          all[0] = static_cast<int>(data.size()) + 1;
        });
      });
      if (usedLater)
        fillOnDevice(queue, data, 3);
    }
    dropped.set_value();
    queue.wait();
    queue.wait(); // For the write-back, which may have been submitted during the first.
    EXPECT_EQ(result[0], usedLater ? 3 : 2);
  }
}

TEST_F(Buffers, AnAccessorKeepsTheStorage) {
  std::atomic<int> live = 0;
  {
    using Counted = buffer<int, 1, Counting<int>>;
    std::optional<Counted> data(std::in_place, range(2), Counting<int>(&live));
    fillOnDevice(queue, *data, 8);
    EXPECT_EQ(live, 0);
    const host_accessor onHost(*data, read_only);
    const accessor later(*data, read_only);
    data.reset();
    Ints seen(2);
    queue.copy(later, seen.data()).wait();
    EXPECT_EQ(seen[1] + onHost[1], 16);
    EXPECT_EQ(live, 1);
  }
  EXPECT_EQ(live, 0);

  int gone = 0;
  std::optional<buffer<int>> data(std::in_place, &gone, 1);
  const accessor dangling(*data);
  data.reset();
  EXPECT_TRUE(throws(errc::invalid, "destroyed", [&] { queue.fill(dangling, 1); }));
}

TEST_F(Buffers, AHostAccessorHoldsBackOnlyWhatConflicts) {
  Ints start(32, 1);
  buffer whole(start);
  buffer<int> low(whole, 0, 16);
  buffer<int> high(whole, 16, 16);
  {
    const host_accessor reading(high, read_only);
    const host_accessor writing(low);
    const host_accessor again(low);
    EXPECT_EQ(readOnDevice(queue, high), Ints(16, 1));
    const event held = addInHostTask(queue, whole, 10);
    writing[0] = again[1] + reading[0];
    EXPECT_NE(held.get_info<info::event::command_execution_status>(),
              info::event_command_status::complete);
  }
  fillOnDevice(queue, high, 5);
  Ints wanted(16, 11);
  wanted[0] = 12;
  wanted.resize(32, 5);
  EXPECT_EQ(valueOf(whole), wanted);
}

TEST_F(Buffers, SubBuffersAndReinterpretationsShareOneValue) {
  Ints start(64);
  Ints row(16);
  {
    buffer<int, 2> matrix(start.data(), {4, 16});
    buffer<int, 2> third(matrix, {2, 0}, {1, 16});
    third.set_final_data(row.data());
    buffer flat = third.reinterpret<int, 1>();
    fillOnDevice(queue, flat, 0x01010101);
    buffer bytes = matrix.reinterpret<char>(range(256));
    host_accessor(bytes, range(1), id(128))[0] = 2;
    EXPECT_TRUE(flat.is_sub_buffer() && !bytes.is_sub_buffer());
    EXPECT_EQ(readOnDevice(queue, third)[0], 0x01010102);
    EXPECT_EQ(std::unordered_set({third, third, matrix}).size(), 2U);
  }
  EXPECT_EQ(std::count(start.begin(), start.end(), 0), 48);
  EXPECT_EQ(row, Ints(start.begin() + 32, start.begin() + 48));
  EXPECT_EQ(row[15], 0x01010101);
}

TEST_F(Buffers, CopiesAndFillsFollowTheRangesOfTheirAccessors) {
  Ints start(12);
  std::iota(start.begin(), start.end(), 0);
  buffer<int, 2> wide(start.data(), {3, 4});
  buffer<int, 3> deep({2, 2, 2});
  fillOnDevice(queue, deep, -1);
  queue.copy(accessor(wide, {2, 2}, {1, 1}, read_only),
             accessor(deep, {2, 2, 1}, {0, 0, 1}, write_only, no_init));
  EXPECT_EQ(valueOf(deep), (Ints{-1, 5, -1, 6, -1, 9, -1, 10}));

  queue.fill(accessor(wide, {2, 1}, {0, 3}), 20);
  queue.copy(std::shared_ptr<int[]>(new int[2]{30, 31}), accessor(wide, {2, 1}, {1, 0}));
  queue.update_host(accessor(wide)).wait();
  EXPECT_EQ(start, (Ints{0, 1, 2, 20, 30, 5, 6, 20, 31, 9, 10, 11}));
  const host_accessor corner(wide, {2, 2}, {1, 2}, read_only);
  EXPECT_EQ(Ints(corner.rbegin(), corner.rend()), (Ints{11, 10, 20, 6}));
  EXPECT_EQ(corner[1][0], 10);
  EXPECT_EQ(corner.get_pointer(), start.data());
}

TEST_F(Buffers, OneValueGoesFromContextToContext) {
  buffer<int> data(2);
  int last = 0;
  fillOnDevice(queue, data, last);
  for (const device &each : device::get_devices()) {
    sycl::queue own(context(each), each);
    EXPECT_EQ(readOnDevice(own, data), Ints(2, last));
    fillOnDevice(own, data, ++last);
  }
  EXPECT_EQ(readOnDevice(queue, data), Ints(2, last)) << "its context is gone";
}

TEST_F(Buffers, ThreadsLoseNoUpdate) {
  const int rounds = std::getenv("TENURE_SEARCHED") != nullptr ? 2 : 50;
  Ints totals{0, 0};
  {
    std::array<buffer<int>, 2> pair{buffer(totals.data(), range(1)), buffer(&totals[1], range(1))};
    sycl::queue ordered{property::queue::in_order()};
    const auto work = [&](sycl::queue on, size_t first) {
      for (int round = 0; round < rounds; ++round) {
        on.submit([&](handler &group) {
          const accessor a(pair[first], group, read_write_host_task);
          const accessor b(pair[1 - first], group, read_write_host_task);
          group.host_task([=] { ++a[0], ++b[0]; });
        });
        buffer<int> spare(1); // To the device and back, unless another thread comes between.
        on.submit([&](handler &group) {
          group.copy(accessor(pair[first], group), accessor(spare, group));
        });
        EXPECT_GT(valueOf(spare)[0], round);
        ++host_accessor(pair[0])[0];
      }
    };
    std::thread one(work, ordered, 0);
    std::thread two(work, ordered, 1);
    work(sycl::queue(context(queue.get_device()), queue.get_device()), 1);
    one.join();
    two.join();
  }
  EXPECT_EQ(totals, (Ints{6 * rounds, 3 * rounds}));
}

TEST_F(Buffers, PropertiesTakeEffect) {
  std::mutex mutex;
  Ints common{1, 2};
  const property_list given{property::buffer::use_mutex(mutex), property::buffer::use_host_ptr(),
                            property::buffer::context_bound(queue.get_context())};
  buffer<int> data(common, property_list(given));
  EXPECT_EQ(data.get_property<property::buffer::use_mutex>().get_mutex_ptr(), &mutex);
  EXPECT_EQ(data.get_property<property::buffer::context_bound>().get_context(),
            queue.get_context());
  EXPECT_EQ(&host_accessor(data)[1], &common[1]);
  static_assert(is_property_of_v<property::buffer::use_mutex, buffer<int>> &&
                !is_property_of_v<property::no_init, buffer<int>>);

  std::unique_lock lock(mutex);
  event filled = fillOnDevice(queue, data, 3);
  EXPECT_EQ(common, (Ints{1, 2}));
  lock.unlock();
  filled.wait();
  lock.lock();
  EXPECT_EQ(common, (Ints{3, 3}));
  common[0] = 4;
  lock.unlock();
  EXPECT_EQ(readOnDevice(queue, data), (Ints{4, 3}));

  sycl::queue other(context(queue.get_device()), queue.get_device());
  EXPECT_TRUE(throws(errc::invalid, "another context", [&] { fillOnDevice(other, data, 0); }));
}

TEST_F(Buffers, AHostTaskGetsTheMemoryThatItCanUse) {
  Ints start{1, 2};
  buffer data(start);
  queue.submit([&](handler &group) {
    const accessor onDevice(data, group);
    group.host_task([=] { onDevice[0] = 5; });
  });
  const accessor placeholder(data);
  sycl::queue inner;
  queue.submit([&](handler &group) {
    group.require(placeholder);
    group.host_task([&, placeholder](const interop_handle &handles) {
      auto *memory =
          static_cast<int *>(handles.get_native_mem<backend::ext_tenure_offload>(placeholder));
      EXPECT_EQ(get_pointer_type(memory, inner.get_context()), usm::alloc::device);
      inner.copy(memory, memory + 1, 1).wait();
    });
  });
  EXPECT_EQ(valueOf(data), (Ints{5, 5}));
}

TEST_F(Buffers, RefuseWhatTheSpecificationDoes) {
  using Matrix = buffer<int, 2>;
  Matrix data({4, 16});
  Matrix part(data, {1, 0}, {2, 16});
  Matrix misaligned(data, {0, 1}, {1, 2});
  EXPECT_TRUE(throws(errc::invalid, "does not fit", [&] { Matrix(data, {3, 0}, {2, 16}); }));
  EXPECT_TRUE(throws(errc::invalid, "contiguous", [&] { Matrix(data, {0, 0}, {2, 8}); }));
  EXPECT_TRUE(throws(errc::invalid, "sub-buffer", [&] { Matrix(part, {0, 0}, {1, 16}); }));
  EXPECT_TRUE(throws(errc::invalid, "multiple", [&] { fillOnDevice(queue, misaligned, 0); }));
  EXPECT_TRUE(throws(errc::invalid, "does not fit", [&] { accessor(part, {2, 16}, {1, 0}); }));
  EXPECT_TRUE(
      throws(errc::invalid, "does not fit", [&] { host_accessor(data, {1, 2}, {0, SIZE_MAX}); }));
  EXPECT_TRUE(throws(errc::invalid, "no_init", [&] { accessor(data, read_only, no_init); }));
  EXPECT_TRUE(throws(errc::invalid, "reinterpret", [&] { data.reinterpret<int>(range(63)); }));
  EXPECT_TRUE(
      throws(errc::invalid, "reinterpret", [&] { data.reinterpret<std::array<char, 3>, 1>(); }));
  EXPECT_TRUE(
      throws(errc::invalid, "cannot copy", [&] { queue.copy(accessor(data), accessor(part)); }));
  EXPECT_TRUE(throws(errc::invalid, "size_t", [] { Matrix({SIZE_MAX, 2}); }));
  EXPECT_TRUE(throws(errc::invalid, "one element", [&] {
    queue.submit([&](handler &group) { reduction(data, group, plus<>()); });
  }));
  EXPECT_TRUE(throws(errc::kernel_argument, "require", [&] {
    queue.submit([&](handler &group) { group.fill(accessor(data), 0); });
  }));
  buffer<char> huge(SIZE_MAX / 2 + 1);
  EXPECT_TRUE(throws(errc::memory_allocation, "no room", [&] { queue.fill(accessor(huge), 'x'); }));
  EXPECT_TRUE(throws(errc::memory_allocation, "no room", [&] { huge.get_host_access(); }));

  buffer<int> none(static_cast<int *>(nullptr), 0);
  fillOnDevice(queue, none, 1);
  EXPECT_EQ(valueOf(none), Ints());
  EXPECT_TRUE(accessor<int>().empty() && !accessor<int>().is_placeholder());
}

} // namespace
} // namespace tenure::test
