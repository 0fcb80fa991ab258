"""Every model on every task."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial

import anyio

from ..concurrency import task_group
from ..engine.provision import Say
from ..host.room import MIB
from ..models.client import Caller, Models
from ..records.faults import Fault, HarnessFault, InputError
from ..records.generation import Generation
from ..records.settings import Settings
from ..records.task import Task
from ..sandbox.yard import open_yard
from .making import Making, inputs_of
from .outside_tools import open_outside_tools
from .shelf import Order, Shelf

Done = Callable[[Order, Generation | Fault], None]


def plan_orders(
    models: Sequence[str],
    tasks: Sequence[Task],
    samples: int | None,
    settings: Settings,
    *,
    one_shot: bool,
) -> list[Order]:
    numbers: list[str | None] = [*map(str, range(1, samples + 1))] if samples else [None]
    orders = [
        Order(model, task, sample, inputs_of(model, task, settings, one_shot=one_shot))
        for sample in numbers
        for task in tasks
        for model in dict.fromkeys(models)
    ]
    taken: dict[str, Order] = {}
    for order in orders:
        if (other := taken.setdefault(str(order.place).lower(), order)) is not order:
            names = " and ".join(f"{o.model} on {o.task.id}" for o in (other, order))
            raise InputError(f"{names} would share the folder {order.place}")
    return orders


@dataclass(frozen=True)
class Orders:
    shelf: Shelf
    settings: Settings
    one_shot: bool
    say: Say
    done: Done
    on_turn: Callable[[Order, int], None]

    async def fill(self, orders: Sequence[Order]) -> None:
        """Calls `done` once for each, first for those that an earlier run finished."""
        earlier = [self.shelf.finished(order) for order in orders]
        to_do = [order for order, made in zip(orders, earlier, strict=True) if not made]
        models = Models(self.settings, [*dict.fromkeys(order.model for order in to_do)])
        await models.check()
        with self.shelf.claim():
            to_do = []
            for order in orders:
                if made := self.shelf.finished(order):
                    self.done(order, made)
                else:
                    to_do.append(order)
            if to_do:
                await self._make(to_do, models)

    async def _make(self, orders: Sequence[Order], models: Models) -> None:
        settings, jobs = self.settings, self.settings.model_calls
        make: Callable[[Making, Caller], Awaitable[Generation]] = Making.in_one_shot
        async with AsyncExitStack() as stack:
            if not self.one_shot:
                outside = await stack.enter_async_context(open_outside_tools(settings.mcp_servers))
                yard = await stack.enter_async_context(open_yard(settings, self.say))
                jobs = min(jobs, yard.engine.facts.memory // (settings.build_memory * MIB)) or 1
                make = partial(Making.in_workspace, yard=yard, outside=outside)
            places = anyio.Semaphore(settings.jobs or jobs)

            async def one(order: Order) -> None:
                making = Making(order, self.shelf, settings, partial(self.on_turn, order))
                try:
                    self.done(order, await make(making, models.caller(order.model)))
                except Fault as fault:
                    self.done(order, fault)
                except Exception as error:
                    self.done(order, HarnessFault("appyard", f"{type(error).__name__}: {error}"))
                finally:
                    places.release()

            async with task_group() as tasks:
                for order in orders:
                    await places.acquire()
                    tasks.start_soon(one, order)
