#include "tenure/settings.h"

#include "base/queue_mode.h"
#include "base/text.h"

#include <array>
#include <cstdlib>
#include <strings.h>

namespace tenure {
namespace {

bool isWord(std::string_view text, const char *word) {
  return strcasecmp(std::string(text).c_str(), word) == 0;
}

void readOffload(Settings &settings, std::string_view text) {
  if (text != "mock" && text != "liboffload" && text.find('/') == std::string_view::npos)
    fail(Errc::InvalidArgument, "no such offload layer");
  settings.offload = text;
}

void readDiskCacheLimit(Settings &settings, std::string_view text) {
  const std::uint64_t mebibytes = parseNumber<std::uint32_t>(text).value_or(0);
  if (mebibytes == 0)
    fail(Errc::InvalidArgument, "no size");
  settings.diskCacheBytes = mebibytes << 20;
}

void readToolFolders(Settings &settings, std::string_view text) {
  while (!text.empty())
    settings.toolFolders.emplace_back(takeUntil(text, ':'));
}

void checkQueueMode(Settings & /*settings*/, std::string_view text) {
  if (!isWord(text, "ordered") && !isWord(text, "concurrent"))
    fail(Errc::InvalidArgument, "no such mode");
}

} // namespace

bool queuesAreConcurrent() {
  const char *mode = std::getenv("TENURE_QUEUES");
  return mode != nullptr && strcasecmp(mode, "concurrent") == 0;
}

CachePolicy CachePolicy::parse(std::string_view text) {
  if (isWord(text, "on"))
    return {};
  if (isWord(text, "off"))
    return {0};
  if (const auto limit = parseNumber<std::size_t>(text))
    return {*limit};
  fail(Errc::InvalidArgument, "expected on, off or a number of programs, not '", text, "'");
}

std::span<const Settings::Variable> Settings::variables() {
  static constexpr auto table = std::to_array<Variable>({
      {"TENURE_OFFLOAD", "mock, liboffload, or the path of an offload plugin", readOffload},
      {"TENURE_LIBOFFLOAD", "the path of a libLLVMOffload",
       [](Settings &settings, std::string_view text) { settings.liboffload = text; }},
      {"TENURE_CACHE", "on, off, or the most programs that a context keeps",
       [](Settings &settings, std::string_view text) {
         settings.cache = CachePolicy::parse(text);
       }},
      {"TENURE_DISK_CACHE", "the folder that keeps compiled and linked code",
       [](Settings &settings, std::string_view text) { settings.diskCache = text; }},
      {"TENURE_DISK_CACHE_LIMIT", "a whole number of MiB, at least 1", readDiskCacheLimit},
      {"TENURE_TOOLS", "the folders that hold the compiler and linkers, with colons between",
       readToolFolders},
      {"TENURE_QUEUES", "ordered or concurrent", checkQueueMode},
  });
  return table;
}

Settings Settings::fromEnvironment() {
  Settings settings;
  for (const Variable &variable : variables()) {
    const char *value = std::getenv(variable.name);
    if (value == nullptr || *value == '\0')
      continue;
    try {
      variable.read(settings, value);
    } catch (const Error &) {
      fail(Errc::InvalidArgument, variable.name, " is '", value, "', but it takes ",
           variable.takes);
    }
  }
  return settings;
}

} // namespace tenure
