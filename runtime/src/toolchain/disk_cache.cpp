#include "toolchain/disk_cache.h"

#include "base/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SHA256.h>

#include <utime.h>

namespace tenure::toolchain {
namespace {

/// An entry's first line. The checksum covers the key, so a renamed entry is damaged too.
std::string header(const std::string &key, std::string_view bytes) {
  return concat("tenure-cache 1 ", DiskCache::key(std::array{std::string_view(key), bytes}), "\n");
}

} // namespace

std::string DiskCache::key(std::span<const std::string_view> parts) {
  llvm::SHA256 hash;
  for (const std::string_view part : parts) {
    hash.update(concat(part.size(), ":"));
    hash.update(part);
  }
  return llvm::toHex(hash.final(), /*LowerCase=*/true);
}

std::string DiskCache::path(const std::string &key) const {
  // `pruneCache` touches only the files that have this prefix.
  return concat(folder_, "/llvmcache-tenure-1-", key);
}

std::optional<std::string> DiskCache::find(const std::string &key) const {
  const auto file = llvm::MemoryBuffer::getFile(path(key), false, false, /*IsVolatile=*/true);
  if (!file)
    return std::nullopt;
  std::string_view bytes = (*file)->getBuffer();
  const std::string_view first = takeUntil(bytes, '\n');
  if (concat(first, "\n") != header(key, bytes))
    return std::nullopt;
  utime(path(key).c_str(), nullptr); // Pruning goes by access time, which mounts may not keep.
  return std::string(bytes);
}

void DiskCache::store(const std::string &key, std::string_view bytes) const {
  if (llvm::sys::fs::create_directories(folder_))
    return;
  // This writes a temporary file and renames it, so a reader sees all of an entry or none.
  llvm::consumeError(llvm::writeToOutput(path(key), [&](llvm::raw_ostream &out) {
    out << header(key, bytes) << bytes;
    out.flush();
    auto &file = static_cast<llvm::raw_fd_ostream &>(out);
    const std::error_code error = file.error();
    file.clear_error(); // Or the stream's destructor ends the process.
    return llvm::errorCodeToError(error);
  }));
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizeBytes = limit_;
  llvm::pruneCache(folder_, policy);
}

} // namespace tenure::toolchain
