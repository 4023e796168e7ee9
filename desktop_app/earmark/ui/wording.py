"""Numbers as the window says them."""


def clock(seconds: float, decimals: int = 0) -> str:
    """3:07, or 1:03:07 past an hour."""
    whole, fraction = divmod(round(seconds * 10**decimals), 10**decimals)
    hours, minutes = divmod(whole // 60, 60)
    text = f"{hours}:{minutes:02}:{whole % 60:02}" if hours else f"{minutes}:{whole % 60:02}"
    return f"{text}.{fraction:0{decimals}}" if decimals else text


def amount(minutes: float) -> str:
    if minutes >= 120:
        return f"{minutes / 60:.1f} h"
    return f"{minutes:.1f} min" if 0 < minutes < 10 else f"{minutes:.0f} min"
