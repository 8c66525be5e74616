// Races between work-items, commands and the host.
#include "cases.h"

#include <thread>

namespace {

using Counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;

sycl::event increment(sycl::queue &queue, int *value, const std::vector<sycl::event> &after = {}) {
  return queue.single_task(after, [=] {
    // data-race: twoQueues, twoQueuesThoughOneIsOver, kernelAndCopy
    // data-race: concurrentQueue, waitForAnotherCommand
    ++*value;
  });
}

sycl::queue concurrentLike(const sycl::queue &queue) {
  return sycl::queue(queue.get_device(), sycl::ext::tenure::property::queue::concurrent());
}

void letItRun() { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }

} // namespace

CASE(overARange) {
  const Zeros sum(queue, 1);
  queue.parallel_for(100, [sum = sum.data](sycl::id<1>) {
    // data-race: overARange
    *sum = *sum + 1;
  });
}
CASE(sameValue) {
  const Zeros out(queue, 1);
  inGroups(queue, 1, 2, [out = out.data](Item, auto) {
    // data-race: sameValue
    *out = 1;
  });
}
CASE(neighbouringBytes) {
  const Allocation<char> bytes(queue, 5000);
  queue.parallel_for(5000, [bytes = bytes.data](sycl::id<1> at) { bytes[at] = 1; });
}
CASE(byteOfAWord) {
  const Zeros word(queue, 1);
  queue.parallel_for(2, [word = word.data](sycl::id<1> at) {
    if (at == 0)
      *word = 1;
    else
      // data-race: byteOfAWord
      reinterpret_cast<char *>(word)[3] = 1;
  });
}
CASE(stencilInPlace) {
  const Zeros values(queue, 5001);
  queue.parallel_for(5000, [values = values.data](sycl::id<1> at) {
    // data-race: stencilInPlace
    values[at] = values[at] + values[at + 1];
  });
}
CASE(updateInPlace) {
  const Zeros values(queue, 100'000), other(queue, 100'001);
  inGroups(queue, 1000, 100, [values = values.data, other = other.data](Item item, auto) {
    const size_t own = item.get_global_id(0);
    values[own] += other[own] + other[own + 1];
  });
}
CASE(oneStrayWriteAmongMany) {
  const Zeros values(queue, 100'000);
  inGroups(queue, 1000, 100, [values = values.data](Item item, auto) {
    values[item.get_global_id(0)] = 1;
    if (item.get_global_id(0) == 99'000)
      // data-race: oneStrayWriteAmongMany
      values[5000] = 2;
  });
}
CASE(missingBarrier) {
  const Zeros out(queue, 64);
  inGroups(queue, 1, 64, [out = out.data](Item item, auto local) {
    const size_t own = item.get_local_id(0);
    local[own] = 1;
    // data-race: missingBarrier
    out[own] = local[own / 2];
  });
}
CASE(writeAfterManyReads) {
  const Zeros out(queue, 65);
  inGroups(queue, 1, 64, [out = out.data](Item item, auto) {
    const size_t own = item.get_local_id(0);
    out[own] = out[64];
    if (own == 63)
      // data-race: writeAfterManyReads
      out[64] = 1;
  });
}
CASE(treeSum) {
  const Zeros out(queue, 4);
  inGroups(queue, 4, 64, [out = out.data](Item item, auto local) {
    const size_t own = item.get_local_id(0);
    local[own] = 1;
    for (size_t half = 32; half != 0; half /= 2) {
      sycl::group_barrier(item.get_group());
      if (own < half)
        local[own] += local[own + half];
    }
    if (own == 0)
      out[item.get_group(0)] = local[0];
  });
}
CASE(barrierAcrossGroups) {
  const Zeros out(queue, 2);
  inGroups(queue, 2, 4, [out = out.data](Item item, auto) {
    if (item.get_global_id(0) == 0)
      out[0] = 1;
    sycl::group_barrier(item.get_group());
    if (item.get_global_id(0) == 4)
      // data-race: barrierAcrossGroups
      out[1] = out[0];
  });
}

static void shiftAfterSubGroupBarrier(sycl::queue &queue, size_t distance) {
  const Zeros out(queue, 64);
  inGroups(queue, 1, 64, [=, out = out.data](Item item, auto local) {
    const size_t own = item.get_local_id(0);
    local[own] = 1;
    sycl::group_barrier(item.get_sub_group());
    // data-race: acrossSubGroups
    out[own] = local[own & ~distance];
  });
}
CASE(withinSubGroups) { shiftAfterSubGroupBarrier(queue, 16); }
CASE(acrossSubGroups) { shiftAfterSubGroupBarrier(queue, 32); }

CASE(groupAlgorithms) {
  const Zeros out(queue, 161);
  inGroups(queue, 2, 80, [out = out.data](Item item, auto) {
    const int sum = sycl::reduce_over_group(item.get_group(), 1, sycl::plus<>());
    out[item.get_global_id(0)] = sycl::group_broadcast(item.get_group(), sum) +
                                 sycl::shift_group_left(item.get_sub_group(), sum);
  });
  queue.parallel_for(sycl::range(160), sycl::reduction(out.data + 160, sycl::plus<>()),
                     [out = out.data](sycl::id<1> at, auto &sum) { sum += out[at]; });
}
CASE(onlyAtomics) {
  const Zeros count(queue, 1);
  inGroups(queue, 4, 8, [count = count.data](Item, auto) { ++Counter(*count); });
}
CASE(plainAfterAtomics) {
  const Zeros count(queue, 2);
  inGroups(queue, 1, 8, [count = count.data](Item item, auto) {
    ++Counter(*count);
    if (item.get_local_id(0) == 7)
      // data-race: plainAfterAtomics
      count[1] = count[0];
  });
}
CASE(failedExchangeOnlyReads) {
  const Zeros values(queue, 2);
  inGroups(queue, 1, 2, [values = values.data](Item item, auto) {
    if (int expected = 5; item.get_local_id(0) == 0)
      Counter(*values).compare_exchange_strong(expected, 6);
    else
      values[1] = values[0];
  });
}
/// The first work-item hands a value to another sub-group, which hands it to another group.
static void handOverTwice(sycl::queue &queue, bool readsAfterRelease) {
  const Zeros memory(queue, 4);
  inGroups(queue, 2, 64, [=, memory = memory.data](Item item, auto) {
    using sycl::memory_order, sycl::memory_scope;
    const Counter near(memory[0]), far(memory[1]);
    if (item.get_global_id(0) == 0) {
      memory[2] = 1;
      near.store(1, memory_order::release, memory_scope::work_group);
      // data-race: readAfterItsRelease
      memory[3] = readsAfterRelease ? memory[2] : 0;
    } else if (item.get_global_id(0) == 32) {
      while (near.load(memory_order::acquire, memory_scope::work_group) == 0) {
      }
      far.store(1, memory_order::release);
    } else if (item.get_global_id(0) == 64) {
      while (far.load(memory_order::acquire) == 0) {
      }
      ++memory[2];
    }
  });
}
CASE(orderThroughTwoScopes) { handOverTwice(queue, false); }
CASE(readAfterItsRelease) { handOverTwice(queue, true); }

static void addUnderLock(sycl::queue &queue, size_t unlocked) {
  const Zeros memory(queue, 2);
  inGroups(queue, 100, 8, [=, memory = memory.data](Item item, auto) {
    const bool locks = item.get_global_id(0) != unlocked;
    while (locks && Counter(memory[0]).exchange(1, sycl::memory_order::acquire) != 0) {
    }
    // data-race: oneWithoutTheLock
    ++memory[1];
    if (locks)
      Counter(memory[0]).store(0, sycl::memory_order::release);
  });
}
CASE(allUnderOneLock) { addUnderLock(queue, SIZE_MAX); }
CASE(oneWithoutTheLock) { addUnderLock(queue, 500); }

/// Each work-item reads what another has copied.
static void copyInGroup(sycl::queue &queue, size_t count, size_t waiting) {
  const Zeros memory(queue, 16);
  inGroups(queue, 1, 8, [=, memory = memory.data](Item item, auto local) {
    using Global = sycl::decorated_global_ptr<const int>;
    const size_t own = item.get_local_id(0);
    const auto to = local.template get_multi_ptr<sycl::access::decorated::yes>();
    // out-of-bounds: groupCopiesTooMuch
    const sycl::device_event copy = item.async_work_group_copy(to, Global(memory + 8), count);
    if (own < waiting)
      // divergent-barrier: oneWaitsForAGroupsCopy
      copy.wait();
    if (waiting != 1)
      // data-race: nobodyWaitsForAGroupsCopy
      memory[own] = local[0];
  });
}
CASE(groupCopies) { copyInGroup(queue, 8, 8); }
CASE(groupCopiesTooMuch) { copyInGroup(queue, 9, 8); }
CASE(oneWaitsForAGroupsCopy) { copyInGroup(queue, 8, 1); }
CASE(nobodyWaitsForAGroupsCopy) { copyInGroup(queue, 8, 0); }

CASE(lastGroupSumsUp) {
  constexpr int groups = 200;
  const Zeros parts(queue, groups + 2);
  inGroups(queue, groups, 4, [parts = parts.data](Item item, auto) {
    if (item.get_local_id(0) == 3)
      parts[item.get_group(0)] = 1;
    sycl::group_barrier(item.get_group());
    const bool isLast =
        item.get_local_id(0) == 0 &&
        Counter(parts[groups]).fetch_add(1, sycl::memory_order::acq_rel) == groups - 1;
    if (sycl::any_of_group(item.get_group(), isLast) && item.get_local_id(0) == 2)
      for (int group = 0; group < groups; ++group)
        parts[groups + 1] += parts[group];
  });
}

CASE(twoQueues) {
  const Zeros value(queue, 1);
  sycl::queue other(queue.get_device());
  increment(queue, value.data);
  increment(other, value.data).wait();
}
CASE(twoQueuesThoughOneIsOver) {
  const Zeros value(queue, 1);
  sycl::queue other(queue.get_device());
  increment(queue, value.data);
  letItRun();
  increment(other, value.data).wait();
}
CASE(twoQueuesWithAnEvent) {
  const Zeros value(queue, 1);
  sycl::queue other(queue.get_device());
  increment(queue, value.data, {increment(other, value.data, {increment(queue, value.data)})});
}
CASE(orderedQueue) {
  const Zeros value(queue, 1);
  increment(queue, value.data);
  increment(queue, value.data);
}
CASE(concurrentQueue) {
  sycl::queue concurrent = concurrentLike(queue);
  const Zeros value(concurrent, 1);
  increment(concurrent, value.data);
  letItRun();
  increment(concurrent, value.data);
}
CASE(concurrentQueueWithEvents) {
  sycl::queue concurrent = concurrentLike(queue);
  const Zeros values(concurrent, 20);
  std::vector<sycl::event> all(20);
  for (size_t i = 0; i < all.size(); ++i)
    all[i] = increment(concurrent, values.data + i);
  increment(concurrent, values.data + 7, all);
}
CASE(waitForAnotherCommand) {
  sycl::queue concurrent = concurrentLike(queue);
  const Zeros values(concurrent, 20);
  increment(concurrent, values.data);
  for (size_t i = 1; i < 20; ++i)
    increment(concurrent, values.data + i).wait();
  increment(concurrent, values.data);
}
CASE(accessorsOrderCommands) {
  sycl::queue concurrent = concurrentLike(queue);
  std::array<int, 4> values{};
  sycl::buffer buffer(values.data(), sycl::range(4));
  for (sycl::queue *each : {&queue, &concurrent, &concurrent, &queue})
    each->submit([&](sycl::handler &handler) {
      const sycl::accessor all(buffer, handler);
      handler.parallel_for(4, [=](sycl::id<1> at) { ++all[at]; });
    });
  ++sycl::host_accessor(buffer)[0];
}
CASE(kernelAndCopy) {
  const Zeros values(queue, 2);
  sycl::queue other(queue.get_device());
  increment(queue, values.data);
  other.copy(values.data, values.data + 1, 1).wait();
}
CASE(hostReadsAtOnce) {
  const Zeros values(queue, 2);
  increment(queue, values.data);
  // data-race: hostReadsAtOnce
  values.data[1] = values.data[0];
}
CASE(hostReadsLater) {
  const Zeros values(queue, 2);
  increment(queue, values.data);
  letItRun();
  // data-race: hostReadsLater
  values.data[1] = values.data[0];
}
CASE(hostUsesOtherBytes) {
  const Zeros values(queue, 2);
  const sycl::event event = increment(queue, values.data);
  values.data[1] = 1;
  sycl::event(event).wait();
  values.data[1] = values.data[0];
}
CASE(hostTaskAfterItsEvent) {
  const Zeros value(queue, 1);
  const sycl::event event = increment(queue, value.data);
  increment(queue, value.data, {queue.submit([&](sycl::handler &handler) {
              handler.depends_on(event);
              handler.host_task([&] { ++*value.data; });
            })});
}
CASE(hostReadsACopyEarly) {
  const Zeros value(queue, 1);
  std::vector<int> result(2);
  queue.copy(value.data, result.data(), 1);
  // data-race: hostReadsACopyEarly
  result[1] = result[0];
  queue.wait();
}
CASE(hostAndKernelSignalEachOther) {
  using Flag = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system>;
  const Zeros values(queue, 3);
  queue.single_task([values = values.data] {
    while (Flag(values[0]).load() != 1) {
    }
    values[2] = values[1];
    Flag(values[0]).store(2);
  });
  letItRun();
  values.data[1] = 5;
  Flag(values.data[0]).store(1);
  while (Flag(values.data[0]).load() != 2)
    std::this_thread::yield();
  values.data[1] = values.data[2];
}
