#include "common/halo/halo_exchange.h"

#include "common/device/launch.h"
#include "modules/halo.h"

namespace tercet {

template <class Real>
HaloExchangeOf<Real>::Direction::Direction(Device& device, std::span<const HaloLink> links,
                                           std::vector<Index> HaloLink::* list, int field_count) {
  std::vector<Index> all;
  for (const HaloLink& link : links)
    all.insert(all.end(), (link.*list).begin(), (link.*list).end());
  elements = Buffer<Index>(device, all);
  packed = Buffer<Real>(device, elements.size() * field_count);
  auto* next = static_cast<Real*>(packed.handle());
  if (device.route() == Route::staged) {
    staged = Pinned<Real>(device, packed.size());
    next = staged.values().data();
  }
  for (const HaloLink& link : links) {
    const std::size_t count = (link.*list).size() * static_cast<std::size_t>(field_count);
    if (count > 0) messages.emplace_back(link.rank, std::span(next, count));
    next += count;
  }
}

template <class Real>
HaloExchangeOf<Real>::HaloExchangeOf(Device& device, const Communicator& world,
                                     std::span<const HaloLink> links, int field_count)
    : device_(device),
      field_count_(field_count),
      transfers_(world),
      outgoing_(device, links, &HaloLink::send, field_count),
      incoming_(device, links, &HaloLink::receive, field_count),
      packed_(device.make_event()),
      ready_(device.make_event()),
      arrived_(device.make_event()) {}

template <class Real>
void HaloExchangeOf<Real>::start(std::span<Buffer<Real>> fields) {
  if (is_idle()) return;
  const Index count = outgoing_.elements.size();
  int field = 0;
  for (const Buffer<Real>& values : fields) {
    launch<halo_pack, Real>(device_, teams_sharing(device_, count), count, field++, field_count_,
                            outgoing_.elements, values, outgoing_.packed);
  }
  packed_->record(Queue::compute);
  packed_->hold(Queue::transfer);
  outgoing_.packed.start_read(Queue::transfer, outgoing_.staged.values());
  ready_->record(Queue::transfer);
  if (device_.is_synchronous()) post();
}

// The packing follows the last exchange's unpacking, so the incoming arrays are free too.
template <class Real>
void HaloExchangeOf<Real>::post() {
  ready_->wait();
  transfers_.start(incoming_.messages, outgoing_.messages);
}

template <class Real>
void HaloExchangeOf<Real>::finish(std::span<Buffer<Real>> fields) {
  if (is_idle()) return;
  if (!device_.is_synchronous()) post();
  transfers_.finish();
  incoming_.packed.start_write(Queue::transfer, incoming_.staged.values());
  arrived_->record(Queue::transfer);
  arrived_->hold(Queue::compute);
  const Index count = incoming_.elements.size();
  int field = 0;
  for (Buffer<Real>& values : fields) {
    launch<halo_unpack, Real>(device_, teams_sharing(device_, count), count, field++, field_count_,
                              incoming_.elements, incoming_.packed, values);
  }
}

template class HaloExchangeOf<double>;
template class HaloExchangeOf<float>;

}  // namespace tercet
