// What a work-item can ask of its device, for each target. It includes nothing, because it is also
// put in front of source text that is compiled at run time. Axis 0 is the one that varies fastest.
#ifndef TENURE_WORK_ITEM_H
#define TENURE_WORK_ITEM_H

namespace tenure::on_device {

/// SPIR-V has no local memory that a launch can size.
inline constexpr unsigned long spirVLocalMemory = 32768;

struct AccessSite;

/// What the mock shares with the x86-64 code that it runs. Fat binaries are compiled against this
/// layout, so fields can only be added at the end.
struct MockGroup {
  static constexpr unsigned lanes = 32;

  unsigned id[3], count[3], size[3];
  void *localMemory;
  void (*barrier)(MockGroup *, bool wholeGroup);
  /// Ends the calling work-item.
  void (*abandon)(MockGroup *);
  /// For code that knows only sub-groups of `lanes`.
  unsigned exchange[lanes];
  unsigned subGroupSize;
  /// One for each work-item.
  unsigned *words;

  // `tenure-c++` adds the calls of these (tenure/mock_code.h).
  void (*variable)(MockGroup *, const void *key, unsigned long size, unsigned long alignment);
  void (*makeFrames)(MockGroup *, unsigned long size, unsigned long alignment);
  void (*poll)(MockGroup *, unsigned long fingerprint);
  unsigned long (*nextIndex)(MockGroup *);
  void *(*check)(void *checker, AccessSite *, void *address, const void *base, unsigned long size);
  void *checker;
  /// In an instrumented kernel that runs rows: the running work-item's number in its launch.
  unsigned long item;
  /// The latest question to `variable`, and its answer.
  const void *latestKey;
  void *latestVariable;
};

struct MockItem {
  unsigned id[3];
  MockGroup *group;
  /// An `ItemState`.
  unsigned state;
  /// Of its coroutine.
  void *frame;
};

} // namespace tenure::on_device

// `tenure-c++` keeps one of each symbol that begins with `tenureShared` in a linked program.
#ifndef __SYCL_DEVICE_ONLY__
#define TENURE_ON(nvidia, amd, spirv, mock) __builtin_trap()
#elif defined(__NVPTX__)
#define TENURE_ON(nvidia, amd, spirv, mock) nvidia
#elif defined(__AMDGCN__)
#define TENURE_ON(nvidia, amd, spirv, mock) amd
#elif defined(__SPIRV__)
#define TENURE_ON(nvidia, amd, spirv, mock) spirv
void __spirv_ControlBarrier(int execution, int memory, int semantics);
#else
#define TENURE_ON(nvidia, amd, spirv, mock) mock
#define TENURE_ON_THE_MOCK
extern "C" {
inline thread_local tenure::on_device::MockItem *tenureSharedItem;
/// Where the mock says which work-item this thread is running.
[[clang::sycl_external]] __attribute__((weak)) tenure::on_device::MockItem **
tenureSharedItemSlot() {
  return &tenureSharedItem;
}
/// Tells the mock that the code takes `MockGroup::subGroupSize`.
[[clang::sycl_external]] __attribute__((weak)) void tenureSharedAnySubGroupSize() {}
}
#endif

#if defined(__NVPTX__) || defined(__AMDGCN__)
extern "C" __attribute__((opencl_local, aligned(64))) unsigned char tenureSharedLocalMemory[];
#elif defined(__SPIRV__)
extern "C" {
[[clang::loader_uninitialized]] inline __attribute__((
    opencl_local,
    aligned(64))) unsigned char tenureSharedLocalMemory[tenure::on_device::spirVLocalMemory];
}
#endif

#define TENURE_AXIS(prefix) (axis == 0 ? prefix##x() : axis == 1 ? prefix##y() : prefix##z())

namespace tenure::on_device {

// The host has these only so that kernels compile there.
// NOLINTBEGIN(misc-unused-parameters)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunused-parameter"

inline unsigned localId(int axis) {
  TENURE_ON(return TENURE_AXIS(__nvvm_read_ptx_sreg_tid_),
                   return TENURE_AXIS(__builtin_amdgcn_workitem_id_),
                   return __builtin_spirv_local_invocation_id(axis),
                   return tenureSharedItem->id[axis]);
}

inline unsigned groupSize(int axis) {
  TENURE_ON(return TENURE_AXIS(__nvvm_read_ptx_sreg_ntid_),
                   return TENURE_AXIS(__builtin_amdgcn_workgroup_size_),
                   return __builtin_spirv_workgroup_size(axis),
                   return tenureSharedItem->group->size[axis]);
}

inline unsigned groupId(int axis) {
  TENURE_ON(return TENURE_AXIS(__nvvm_read_ptx_sreg_ctaid_),
                   return TENURE_AXIS(__builtin_amdgcn_workgroup_id_),
                   return __builtin_spirv_workgroup_id(axis),
                   return tenureSharedItem->group->id[axis]);
}

inline unsigned groupCount(int axis) {
  TENURE_ON(return TENURE_AXIS(__nvvm_read_ptx_sreg_nctaid_),
                   return TENURE_AXIS(__builtin_amdgcn_grid_size_) / groupSize(axis),
                   return __builtin_spirv_num_workgroups(axis),
                   return tenureSharedItem->group->count[axis]);
}

inline __SIZE_TYPE__ globalId(int axis) {
  return (static_cast<__SIZE_TYPE__>(groupId(axis)) * groupSize(axis)) + localId(axis);
}

inline unsigned linearLocalId() {
  return localId(0) + (groupSize(0) * (localId(1) + (groupSize(1) * localId(2))));
}

inline unsigned linearGroupSize() { return groupSize(0) * groupSize(1) * groupSize(2); }

// The functions with this tag have older twins, in objects for which the mock has 32 lanes.
#define TENURE_ANY_SIZE __attribute__((abi_tag("any")))

/// The size of every sub-group but perhaps a group's last.
TENURE_ANY_SIZE inline unsigned fullSubGroupSize() {
  TENURE_ON(return 32, return __builtin_amdgcn_wavefrontsize(),
                   return __builtin_spirv_subgroup_max_size(),
                   return tenureSharedItem->group->subGroupSize);
}

inline unsigned subGroupId() {
#ifdef __SPIRV__
  return __builtin_spirv_subgroup_id();
#else
  return linearLocalId() / fullSubGroupSize();
#endif
}

inline unsigned lane() {
#ifdef __SPIRV__
  return __builtin_spirv_subgroup_local_invocation_id();
#else
  return linearLocalId() % fullSubGroupSize();
#endif
}

inline unsigned subGroupCount() { return ((linearGroupSize() - 1) / fullSubGroupSize()) + 1; }

inline unsigned subGroupSize() {
  const unsigned left = linearGroupSize() - (subGroupId() * fullSubGroupSize());
  return left < fullSubGroupSize() ? left : fullSubGroupSize();
}

/// The memory that the launch gave to this group.
inline void *localMemory() {
  TENURE_ON(return tenureSharedLocalMemory, return tenureSharedLocalMemory,
                   return tenureSharedLocalMemory, return tenureSharedItem->group->localMemory);
}

/// Also orders the group's accesses to local and global memory.
inline void barrier() {
  TENURE_ON(__syncthreads(),
            (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),
             __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")),
            __spirv_ControlBarrier(2, 2, 0x310),
            tenureSharedItem->group->barrier(tenureSharedItem->group, true));
}

inline void subGroupBarrier() {
  TENURE_ON(asm volatile("bar.warp.sync %0;" ::"r"(~0U >> (32 - subGroupSize())) : "memory"),
            (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront"), __builtin_amdgcn_wave_barrier(),
             __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront")),
            __spirv_ControlBarrier(3, 3, 0x310),
            tenureSharedItem->group->barrier(tenureSharedItem->group, false));
}

#ifdef TENURE_ON_THE_MOCK
/// A word for each lane of this sub-group.
inline unsigned *laneWords() {
  return tenureSharedItem->group->words + (linearLocalId() & -fullSubGroupSize());
}
#endif

/// The `word` of lane `from`. The whole sub-group must call this.
TENURE_ANY_SIZE inline unsigned shuffle(unsigned word, unsigned from) {
  TENURE_ON(asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(word) : "r"(from),
                         "r"(~0U >> (32 - subGroupSize()))),
            word = __builtin_amdgcn_ds_bpermute(from * 4, word),
            word = __builtin_spirv_subgroup_shuffle(word, from),
            (laneWords()[lane()] = word, subGroupBarrier(),
             word = laneWords()[from & (fullSubGroupSize() - 1)], subGroupBarrier()));
  return word;
}

/// Whether `holds` in any lane. The whole sub-group must call this.
TENURE_ANY_SIZE inline bool anyLane(bool holds) {
  unsigned any = holds ? 1 : 0;
#if defined(__NVPTX__)
  asm volatile(
      "{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.any.pred p, p, %1; selp.u32 %0, 1, 0, p; }"
      : "+r"(any)
      : "r"(~0U >> (32 - subGroupSize())));
#elif defined(__AMDGCN__)
  any = __builtin_amdgcn_ballot_w64(holds) != 0;
#elif defined(__SPIRV__)
  const auto lanes = __builtin_spirv_subgroup_ballot(holds);
  any = lanes[0] | lanes[1] | lanes[2] | lanes[3];
#elif defined(TENURE_ON_THE_MOCK)
  unsigned *exchange = laneWords();
  exchange[lane()] = any;
  subGroupBarrier();
  for (unsigned other = subGroupSize(); other-- != 0;)
    any |= exchange[other];
  subGroupBarrier();
#endif
  return any != 0;
}

/// Ends the calling work-item; on AMD, its whole sub-group.
[[noreturn]] inline void abandon() {
  TENURE_ON(asm volatile("exit;" :: : "memory"), __builtin_amdgcn_endpgm(), __builtin_trap(),
            tenureSharedItem->group->abandon(tenureSharedItem->group));
  __builtin_unreachable();
}

#pragma clang diagnostic pop
// NOLINTEND(misc-unused-parameters)

} // namespace tenure::on_device

#undef TENURE_ANY_SIZE
#undef TENURE_AXIS
#undef TENURE_ON

#endif
