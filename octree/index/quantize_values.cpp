#include "octree/index/quantize_values.h"

// Highway compiles this file once per instruction set and dispatches at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "octree/index/quantize_values.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void quantize_values(const Quantizer quantizer, const double* values, std::size_t count, std::int32_t* steps) {
    constexpr hn::CappedTag<double, 8> double_tag;
    constexpr hn::Rebind<std::int32_t, decltype(double_tag)> int_tag;
    const auto broadcast = [&](double value) HWY_ATTR { return hn::Set(double_tag, value); };
    for (std::size_t i = 0; i < count; i += hn::Lanes(double_tag)) {
        const auto position = hn::Mul(hn::Sub(hn::LoadU(double_tag, values + i), broadcast(quantizer.origin)),
                                      broadcast(quantizer.scale));
        const auto step = hn::Mul(hn::Sub(position, broadcast(quantizer.corner)), broadcast(quantizer.steps_per_unit));
        const auto clamped_step =
            hn::IfThenElseZero(hn::Gt(step, broadcast(0)), hn::Min(step, broadcast(quantizer.max_step)));
        hn::StoreU(hn::DemoteTo(int_tag, clamped_step), int_tag, steps + i);
    }
}

}  // namespace
}  // namespace cairn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn {

HWY_EXPORT(quantize_values);

void Quantizer::apply(const double* values, std::size_t count, std::int32_t* steps) const {
    HWY_DYNAMIC_DISPATCH(quantize_values)(*this, values, count, steps);
}

}  // namespace cairn
#endif
