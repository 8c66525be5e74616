// What buffers ask of the driver, and what is left when it refuses.
#include "metered.h"

namespace tenure::test {
namespace {

using sycl::accessor;
using sycl::buffer;
using sycl::errc;

class Movement : public Metered {
protected:
  /// The elements copied since the last call.
  size_t moved() {
    queue.wait();
    return meter->copied.exchange(0) / sizeof(int);
  }

  /// A command that has the accessor and does nothing with it.
  template <class... Arguments> void use(sycl::queue &on, Arguments... arguments) {
    on.submit([&](sycl::handler &group) {
        const accessor unused(data, group, arguments...);
        group.memset(&spare, 0, 1);
      }).wait();
  }

  sycl::queue queue{noteErrors};
  Ints host = Ints(64, 1);
  buffer<int> data{host};
  char spare = 0;
};

TEST_F(Movement, DataMoveOnlyWhenTheyMust) {
  use(queue, sycl::range(8), sycl::id(8), sycl::read_only);
  EXPECT_EQ(moved(), 8U);
  use(queue, sycl::read_only);
  EXPECT_EQ(moved(), 56U);
  valueOf(data);
  use(queue, sycl::range(4), sycl::read_write);
  use(queue, sycl::read_only);
  EXPECT_EQ(moved(), 0U);
  valueOf(data);
  EXPECT_EQ(moved(), 4U);
  sycl::host_accessor(data, sycl::range(2))[0] = 2;
  use(queue, sycl::read_write);
  EXPECT_EQ(moved(), 2U);
  data.get_host_access(sycl::write_only, sycl::no_init);
  use(queue, sycl::write_only, sycl::no_init);
  data.get_access<sycl::access_mode::discard_write>();
  fillOnDevice(queue, data, 3);
  EXPECT_EQ(moved(), 0U);
  data = buffer<int>(64);
  EXPECT_EQ(moved(), 64U);
  use(queue, sycl::read_write);
  data = buffer<int>(0);
  EXPECT_EQ(moved(), 0U) << "it had no value to bring, and nowhere to write back";
  EXPECT_EQ(meter->allocations, 0);
}

TEST_F(Movement, WhatIsOverwrittenWholeIsNotBrought) {
  Ints other(64, 2);
  buffer source(std::as_const(other));
  EXPECT_EQ(&sycl::host_accessor(source, sycl::read_only)[0], other.data());
  queue.copy(accessor(source, sycl::read_only), accessor(data, sycl::write_only));
  EXPECT_EQ(moved(), 64U + 64U);
  sycl::host_accessor(data, sycl::write_only, sycl::no_init)[0] = 1;
  queue.submit([&](sycl::handler &group) {
    data.get_access<sycl::access_mode::discard_read_write>(group);
    group.memset(&spare, 0, 1);
  });
  EXPECT_EQ(moved(), 0U);

  valueOf(data);
  moved();
  queue.copy(accessor(data, sycl::read_write), other.data()).wait();
  valueOf(data);
  EXPECT_EQ(moved(), 64U) << "a copy only reads its source, whatever the accessor's mode";
}

TEST_F(Movement, MemoryUnderTheUsersMutexIsBroughtAgainOnlyWhereItHasTheValue) {
  std::mutex mutex;
  const sycl::property::buffer::use_mutex guarded(mutex);
  const Ints constant(64, 2);
  data = buffer<int>(constant, guarded);
  EXPECT_EQ(readOnDevice(queue, data), constant);
  fillOnDevice(queue, data, 3).wait();
  moved();
  use(queue, sycl::read_only);
  EXPECT_EQ(moved(), 64U);
  EXPECT_EQ(readOnDevice(queue, data), Ints(64, 3));
  data = buffer<int>(0);
}

TEST_F(Movement, TheHostGetsWhatADeviceHasWithoutTheRestOfItsQueue) {
  fillOnDevice(queue, data, 2);
  buffer<int> unrelated(4);
  fillOnDevice(queue, unrelated, 3);
  meter->forget();
  EXPECT_EQ(valueOf(data), Ints(64, 2));
  EXPECT_EQ(meter->calls(Op::SyncEvent), 1);
  EXPECT_EQ(meter->calls(Op::Copy), 1) << "neighbouring bytes go together";
}

TEST_F(Movement, AFailedWriteBackGoesToTheContextOnceItsQueueIsGone) {
  const sycl::context in(queue.get_device(), noteErrors);
  {
    sycl::queue dropped(in, queue.get_device());
    fillOnDevice(dropped, data, 2).wait();
  }
  meter->failing = Op::Copy;
  data = buffer<int>(0);
  sycl::queue(in, queue.get_device()).throw_asynchronous();
  EXPECT_EQ(errors.size(), 1U);
}

TEST_F(Movement, StorageGoesAfterItsLastCommandAndBeforeItsContext) {
  const int before = meter->contexts;
  for (int round = 0; round < 10; ++round) {
    sycl::queue own(sycl::context(queue.get_device()), queue.get_device());
    use(own, sycl::read_write);
    valueOf(data); // Else a worker would bring it, and let go of the context in its own time.
  }
  EXPECT_LE(meter->allocations, 3);
  EXPECT_LE(meter->contexts, before + 3);
  data = buffer<int>(4);
  EXPECT_EQ(meter->contexts, before);

  std::optional<sycl::host_accessor<int>> holding(data);
  fillOnDevice(queue, data, 1);
  data = buffer<int>(0);
  holding.reset();
  queue.wait();
  EXPECT_EQ(meter->allocations, 0);
}

TEST_F(Movement, AFailureLeavesTheLastGoodValue) {
  meter->failing = Op::Allocate;
  EXPECT_TRUE(throws(errc::memory_allocation, "injected", [&] { fillOnDevice(queue, data, 2); }));
  meter->failing = Op::Fill;
  EXPECT_TRUE(throws(errc::runtime, "injected", [&] { fillOnDevice(queue, data, 2); }));
  queue.wait(); // Else the next command may be deferred, and its error be the handler's.
  meter->failing = Op::Copy;
  EXPECT_TRUE(throws(errc::runtime, "injected", [&] { use(queue, sycl::read_write); }));
  EXPECT_EQ(readOnDevice(queue, data), Ints(64, 1));

  for (const Op op : {Op::Copy, Op::CreateQueue, Op::SyncQueue}) {
    const int value = 3 + static_cast<int>(op);
    fillOnDevice(queue, data, value);
    meter->failing = op;
    EXPECT_TRUE(throws(errc::runtime, "injected", [&] { valueOf(data); }));
    EXPECT_EQ(valueOf(data), Ints(64, value));
  }
}

TEST_F(Movement, AFailureWithNoCallerGoesToTheQueuesHandler) {
  fillOnDevice(queue, data, 2).wait();
  meter->failing = Op::Copy;
  addInHostTask(queue, data, 1);
  queue.wait_and_throw();
  EXPECT_EQ(errors.size(), 1U);
  EXPECT_EQ(valueOf(data), Ints(64, 2)) << "the task did not run";

  fillOnDevice(queue, data, 4).wait();
  meter->failing = Op::Copy;
  data = buffer<int>(0);
  queue.throw_asynchronous();
  EXPECT_EQ(errors.size(), 2U);
  EXPECT_EQ(host, Ints(64, 2));
}

} // namespace
} // namespace tenure::test
