// Memory that is freed, too small, out of reach or never written.
#include "cases.h"

#include <dlfcn.h>

using sycl::ext::oneapi::experimental::device_global;

namespace {

device_global<int[4]> table, neighbour;

void store(sycl::queue &queue, int *to, size_t count) {
  queue
      .parallel_for(count,
                    [=](sycl::id<1> at) {
                      // out-of-bounds: pastTheEnd, farPastTheEnd
                      // use-after-destroy: freed
                      // inaccessible-memory: hostHeap, hostStack, nullPointer
                      // inaccessible-memory: otherDevice, otherContext
                      to[at] = 1;
                    })
      .wait();
}

[[gnu::noinline]] int sumOf(const int *values, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i)
    // out-of-bounds: inAnotherFunction
    sum += values[i];
  return sum;
}

using Counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;

struct Padded {
  char tag;
  double value;
  unsigned flag : 1;
};

} // namespace

CASE(exactFit) { store(queue, Allocation<int>(queue, 100).data, 100); }
CASE(pastTheEnd) { store(queue, Allocation<int>(queue, 100).data, 101); }
CASE(farPastTheEnd) { store(queue, Allocation<int>(queue, 100).data, 100'000); }
CASE(hostHeap) { store(queue, std::vector<int>(100).data(), 100); }
CASE(hostStack) { store(queue, std::array<int, 4>().data(), 4); }
CASE(nullPointer) { store(queue, nullptr, 100); }
CASE(otherDevice) {
  sycl::queue other(sycl::device::get_devices().at(1));
  store(queue, Allocation<int>(other, 4).data, 4);
}
CASE(otherContext) {
  sycl::queue other(sycl::context(queue.get_device()), queue.get_device());
  store(queue, Allocation<int>(other, 4).data, 4);
}
CASE(freed) {
  int *memory = sycl::malloc_device<int>(4, queue);
  sycl::free(memory, queue);
  store(queue, memory, 4);
}

CASE(freedButNotFollowed) {
  int *memory = sycl::malloc_device<int>(4, queue);
  sycl::free(memory, queue);
  const Zeros out(queue, 1);
  queue.single_task([=, out = out.data] { *out = *out != 0 ? *memory : 0; });
}
CASE(freedAndReadFromMemory) {
  const Allocation<int *> holder(queue, 1, shared);
  sycl::free(*holder.data = sycl::malloc_device<int>(4, queue), queue);
  queue.single_task([holder = holder.data] {
    // use-after-destroy: freedAndReadFromMemory
    **holder = 1;
  });
}
CASE(freedUnderTheHost) {
  int *memory = sycl::malloc_shared<int>(4, queue);
  sycl::free(memory, queue);
  // use-after-destroy: freedUnderTheHost
  *static_cast<volatile int *>(memory) = 1;
}
CASE(globalOfUnloadedLibrary) {
  const Allocation<int *> holder(queue, 1, shared);
  void *library = dlopen("libkernel-checks-library.so", RTLD_NOW);
  reinterpret_cast<void (*)(sycl::queue &, int **)>(dlsym(library, "leakGlobal"))(queue,
                                                                                  holder.data);
  dlclose(library);
  queue.single_task([holder = holder.data] {
    // use-after-destroy: globalOfUnloadedLibrary
    **holder = 1;
  });
}

CASE(oneByteBefore) {
  const Allocation<char> bytes(queue, 256);
  queue.single_task([bytes = bytes.data] {
    // out-of-bounds: oneByteBefore
    bytes[-1] = 0;
  });
}
CASE(lastByteOfAWord) {
  const Allocation<char> bytes(queue, 7);
  queue.single_task([words = reinterpret_cast<int *>(bytes.data)] {
    words[0] = 0;
    // out-of-bounds: lastByteOfAWord
    words[1] = 0;
  });
}
CASE(intoAnotherAllocation) {
  const Zeros one(queue, 4), other(queue, 4);
  queue.single_task([one = one.data, distance = other.data - one.data] {
    // out-of-bounds: intoAnotherAllocation
    one[distance] = 1;
  });
}
CASE(misaligned) {
  const Allocation<char> bytes(queue, 16);
  queue.single_task([word = reinterpret_cast<int *>(bytes.data + 2)] {
    // inaccessible-memory: misaligned
    *word = 0;
  });
}
CASE(fromPointersAtTheEdges) {
  const Zeros values(queue, 4);
  queue.single_task([before = values.data - 1, end = values.data + 4] { before[1] = end[-1]; });
}
CASE(inAnotherFunction) {
  const Zeros values(queue, 4);
  queue.single_task([values = values.data] { values[0] = sumOf(values, 5); });
}
CASE(privateAndConstantMemory) {
  const Zeros out(queue, 64);
  inGroups(queue, 1, 64, [out = out.data](sycl::nd_item<1> item, auto) {
    static constexpr int constants[]{1, 2, 3};
    const int own[]{static_cast<int>(item.get_local_id(0)), 5};
    sycl::group_barrier(item.get_group());
    out[own[0]] = sumOf(own, 2) + sumOf(constants, 3);
  });
}
CASE(atomicPastTheEnd) {
  const Zeros values(queue, 4);
  queue.parallel_for(5, [values = values.data](sycl::id<1> at) {
    // out-of-bounds: atomicPastTheEnd
    ++Counter(values[at]);
  });
}
CASE(blockPastTheEnd) {
  const Zeros values(queue, 4);
  queue.single_task([values = values.data] {
    // out-of-bounds: blockPastTheEnd
    __builtin_memset(values, 0, (size_t{1} << 30) + values[0]);
  });
}
CASE(hostPastTheEnd) {
  const Zeros values(queue, 64);
  // out-of-bounds: hostPastTheEnd
  static_cast<volatile int *>(values.data)[64] = 1;
}
CASE(hostInDeviceMemory) {
  const Allocation<int> values(queue, 4);
  // inaccessible-memory: hostInDeviceMemory
  *static_cast<volatile int *>(values.data) = 1;
}
CASE(globalInBounds) {
  queue.parallel_for(4, [](sycl::id<1> at) { table[at[0]] = neighbour[at[0]]; });
}
CASE(globalPastTheEnd) {
  queue.parallel_for(20, [](sycl::id<1> at) {
    // out-of-bounds: globalPastTheEnd
    table[at[0]] = 1;
  });
}

CASE(pastAnAccessorsRange) {
  sycl::buffer<int> buffer(16);
  queue.submit([&](sycl::handler &handler) {
    const sycl::accessor part(buffer, handler, sycl::range(4), sycl::id(2), sycl::write_only);
    handler.parallel_for(5, [=](sycl::id<1> at) {
      // out-of-bounds: pastAnAccessorsRange
      part[at] = 1;
    });
  });
}
CASE(pastARow) {
  sycl::buffer<int, 2> buffer({4, 4});
  queue.submit([&](sycl::handler &handler) {
    const sycl::accessor all(buffer, handler, sycl::write_only);
    handler.single_task([=] {
      // out-of-bounds: pastARow
      all[0][4] = 1;
    });
  });
}
CASE(elementAsAPointer) {
  sycl::buffer<int, 2> buffer({4, 4});
  queue.submit([&](sycl::handler &handler) {
    const sycl::accessor all(buffer, handler, sycl::write_only);
    handler.single_task([=] {
      (&all[0][0])[15] = 1;
      (&all[3][4])[-2] = 1;
    });
  });
}
CASE(pastLocalMemory) {
  inGroups(queue, 2, 65, [](sycl::nd_item<1> item, auto local) {
    // out-of-bounds: pastLocalMemory
    local[item.get_local_id(0)] = 1;
  });
}
CASE(intoTheNextLocalAccessor) {
  queue.submit([&](sycl::handler &handler) {
    const sycl::local_accessor<int> first(4, handler), second(4, handler);
    handler.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) {
      second[3] = 0;
      // out-of-bounds: intoTheNextLocalAccessor
      first.begin()[4] = 1;
    });
  });
}
CASE(pastAGroupsVariable) {
  inGroups(queue, 2, 5, [](sycl::nd_item<1> item, auto) {
    int *values = *sycl::ext::oneapi::group_local_memory_for_overwrite<int[4]>(item.get_group());
    // out-of-bounds: pastAGroupsVariable
    values[item.get_local_id(0)] = 1;
  });
}

namespace {

void load(sycl::queue &queue, const int *from, size_t count) {
  const Zeros out(queue, count);
  queue.parallel_for(count, [=, out = out.data](sycl::id<1> at) {
    // uninitialized-read: neverWritten, partlyFilled, copiedUnwritten
    out[at] = from[at];
  });
}

} // namespace

CASE(neverWritten) { load(queue, Allocation<int>(queue, 4).data, 4); }
CASE(sharedIsTheHostsToWrite) { load(queue, Allocation<int>(queue, 4, shared).data, 4); }
CASE(partlyFilled) {
  const Allocation<int> values(queue, 3000);
  queue.fill(values.data, 1, 2999).wait();
  load(queue, values.data, 3000);
}
CASE(writtenInEveryWay) {
  const Allocation<int> values(queue, 3000);
  const std::vector<int> given(1000);
  queue.memset(values.data, 0, 1000 * sizeof(int)).wait();
  queue.copy(given.data(), values.data + 1000, 1000).wait();
  store(queue, values.data + 2000, 1000);
  load(queue, values.data, 3000);
}
CASE(readsWhatItHasJustWritten) {
  const Allocation<int> values(queue, 5000), out(queue, 5000);
  queue.parallel_for(5000, [values = values.data, out = out.data](sycl::id<1> at) {
    values[at] = 1;
    out[at] = values[at];
  });
}
CASE(copiedUnwritten) {
  const Allocation<int> from(queue, 8), to(queue, 8);
  store(queue, from.data, 7);
  store(queue, to.data, 8);
  queue.copy(from.data, to.data, 8).wait();
  load(queue, to.data, 7);
  load(queue, to.data, 8);
}
CASE(unwrittenBuffer) {
  sycl::buffer<int> buffer(4);
  queue.submit([&](sycl::handler &handler) {
    const sycl::accessor all(buffer, handler);
    handler.single_task([=] {
      // uninitialized-read: unwrittenBuffer
      all[0] += 1;
    });
  });
}
CASE(localMemoryOfAnEarlierGroup) {
  const Zeros out(queue, 2);
  inGroups(queue, 2, 1, [out = out.data](sycl::nd_item<1> item, auto local) {
    if (item.get_group(0) == 0)
      local[0] = 1;
    // uninitialized-read: localMemoryOfAnEarlierGroup
    out[item.get_group(0)] = local[0];
  });
}
CASE(padding) {
  const Allocation<Padded> items(queue, 2);
  queue.single_task([items = items.data] {
    items[0].tag = 1, items[0].value = 2, items[0].flag = 1;
    const Padded copy = items[0];
    items[1] = copy;
  });
}
CASE(memberBesideThePadding) {
  const Allocation<Padded> items(queue, 2);
  queue.single_task([items = items.data] {
    items[0].tag = 1, items[0].flag = 1;
    // uninitialized-read: memberBesideThePadding
    items[1] = items[0];
  });
}
