import asyncio

from denyut.kafka import subscribe


async def main() -> None:
    async for signal in subscribe.signals():  # Reads DENYUT_KAFKA.
        if signal.window == "30d" and signal.balance is not None:
            print(signal.as_of, signal.sector, f"{signal.balance:+.2f}", signal.status, flush=True)


asyncio.run(main())
