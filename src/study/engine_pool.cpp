#include "study/engine_pool.hpp"

#include <algorithm>
#include <set>

#include "study/text.hpp"
#include "support/background.hpp"

namespace mixel::study {
namespace {

/// On engines that work again when opened anew.
constexpr int tries_per_scan = 2;
/// A device may pass its self-test and still fail every scan, as when another program holds its memory.
constexpr int most_failures_in_a_row = 3 * tries_per_scan;

unsigned queues_for(const DeviceInfo& device, const PoolOptions& options) {
  if (options.queues > 0) return options.queues;
  // The reference solves on one thread; a CPU device takes every core.
  if (device.type == DeviceInfo::Type::reference) return options.callers;
  if (device.type == DeviceInfo::Type::cpu || options.engine.memory_mb > 0) return 1;
  // Further queues would fill the pauses that each one leaves for the display.
  if (device.may_drive_display && options.engine.chunk_ms > 0) return 1;
  // A few queues keep a GPU busy while each waits for the host, whose other cores read and write.
  constexpr std::size_t bytes_per_queue = std::size_t{1} << 30;
  return std::clamp<std::size_t>(device.memory_bytes / bytes_per_queue, 1, 4);
}

}  // namespace

std::unique_ptr<Engine> EnginePool::open_engine(const EngineOptions& engine, const PoolOptions& options) {
  auto opened = std::make_unique<Engine>(engine);
  opened->prepare_analysis(options.pipeline, 1, options.with_priors);
  return opened;
}

std::shared_ptr<EnginePool> EnginePool::open(const PoolOptions& options, const CancelToken& cancel) {
  EngineOptions engine = options.engine;
  if (engine.memory_mb > 0 && options.queues > 1) {
    engine.memory_mb = std::max<std::size_t>(engine.memory_mb / options.queues, 1);
  }
  std::vector<std::future<std::unique_ptr<Engine>>> openings;
  for (const std::string& device : options.devices) {
    engine.device = device;
    openings.push_back(support::in_background([=] { return open_engine(engine, options); }));
  }

  std::shared_ptr<EnginePool> pool(new EnginePool(options));
  std::set<int> indices;
  engine.on_notice = nullptr;
  for (auto& opening : openings) {
    auto first = support::await(std::move(opening), cancel);
    const DeviceInfo device = first->device();
    if (!indices.insert(device.index).second) continue;
    // By index, lest a lost GPU be quietly replaced by the CPU.
    engine.device = device.index < 0 ? "reference" : std::to_string(device.index);
    const unsigned queues = std::min(queues_for(device, options), options.callers);
    pool->description_ += (indices.size() > 1 ? ", " : "") + device.name +
                          (queues > 1 ? " (" + count_of(queues, "queue") + ')' : "");
    {
      const std::scoped_lock lock(pool->mutex_);
      pool->slots_ += queues;
    }
    pool->put_back({engine, std::move(first)});
    for (unsigned i = 1; i < queues; ++i)
      support::in_background([pool, engine] { pool->open_further(engine); });
  }
  return pool;
}

void EnginePool::open_further(const EngineOptions& engine) {
  try {
    put_back({engine, open_engine(engine, options_)});
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

EnginePool::Slot EnginePool::take(const CancelToken& cancel) {
  std::unique_lock lock(mutex_);
  // A signal handler cannot notify.
  while (!changed_.wait_for(lock, std::chrono::milliseconds(20),
                            [&] { return !free_.empty() || slots_ == 0; })) {
    cancel.throw_if_cancelled();
  }
  if (slots_ == 0) throw DevicesLost("devices_lost", last_failure_);
  Slot slot = std::move(free_.front());
  free_.pop_front();
  return slot;
}

void EnginePool::put_back(Slot slot) {
  const std::scoped_lock lock(mutex_);
  free_.push_back(std::move(slot));
  changed_.notify_one();
}

void EnginePool::give_up(const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  last_failure_ = cause;
  if (--slots_ > 0) options_.listener.warned("Going on with one queue fewer: " + cause);
  changed_.notify_all();
}

bool EnginePool::recover(Slot slot, const std::string& cause, const CancelToken& cancel) {
  slot.engine.reset();
  try {
    if (++slot.failures_in_a_row < most_failures_in_a_row) {
      auto opening = support::in_background(
          [engine = slot.options, all = options_] { return open_engine(engine, all); });
      slot.engine = support::await(std::move(opening), cancel);
      put_back(std::move(slot));
      options_.listener.warned("Opened a device again after this failure: " + cause);
      return true;
    }
  } catch (const std::exception&) {
    // The first failure is the one that explains.
  }
  give_up(cause);
  cancel.throw_if_cancelled();
  return false;
}

void EnginePool::run(const std::function<void(Engine&)>& work, const CancelToken& cancel) {
  for (int tries = 0;;) {
    Slot slot = take(cancel);
    try {
      work(*slot.engine);
      slot.failures_in_a_row = 0;
      put_back(std::move(slot));
      return;
    } catch (const DeviceError& error) {
      if (recover(std::move(slot), options_.listener.explain(error.code(), error.what()), cancel) &&
          ++tries == tries_per_scan)
        throw;
    } catch (...) {
      put_back(std::move(slot));
      throw;
    }
  }
}

}  // namespace mixel::study
