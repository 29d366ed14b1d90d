"""The API's prediction routes, with their request and response schemas."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from typing import Annotated, Any, Self

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model, model_validator

from tagscout.constants import MAX_REQUEST_CHARACTERS, MAX_REQUEST_TEXTS
from tagscout.errors import InputError
from tagscout.highlight.results import Highlight, ReviewTag
from tagscout.inference.opinions import OPINION_FIELDS
from tagscout.records import Opinion
from tagscout.server.models import Models
from tagscout.tag.tagger import ProductTag

Text = Annotated[str, StringConstraints(max_length=MAX_REQUEST_CHARACTERS)]


class ApiRequest(BaseModel):
    # An unknown field is an error, and a numeric id equals its string form.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class TextsRequest(ApiRequest):
    model_config = ConfigDict(coerce_numbers_to_str=False)

    texts: list[Text] = Field(
        max_length=MAX_REQUEST_TEXTS, examples=[["The cavern tour was great, but the queue was long."]]
    )

    @model_validator(mode="after")
    def _validate_total_length(self) -> Self:
        if sum(map(len, self.texts)) > MAX_REQUEST_CHARACTERS:
            raise ValueError(
                f"the texts may have at most {MAX_REQUEST_CHARACTERS:,} characters in all. Send them in parts"
            )
        return self


class ProductRequest(ApiRequest):
    title: Text = Field("", examples=["Sunset kayak tour"])
    description: Text = ""

    @model_validator(mode="after")
    def _require_text(self) -> Self:
        if not (self.title.strip() or self.description.strip()):
            raise ValueError("give a title or a description")
        return self


class ReviewTagsRequest(ApiRequest):
    product_id: Text | None = None
    text: Text = Field("", description="The review so far.")
    most: int = Field(8, ge=1, le=100)


class Mention(BaseModel):
    start: int
    end: int
    text: str = Field(description="As sent, markup included.")
    spelling: str = Field(description="The readable text.")
    label: str
    score: float


OPINION_SCHEMA: dict[str, Any] = {field.name: field.type for field in fields(Opinion) if field.name in OPINION_FIELDS}
TextOpinion: Any = create_model(
    "Opinion",
    __doc__="`aspect` is null where it is only implied. `start` and `end` are then the opinion's.",
    **OPINION_SCHEMA,
)


class Predictions[Value](BaseModel):
    results: list[list[Value]] = Field(description="One list for each text.")


def _require_model[Model](model: Model | InputError) -> Model:
    if isinstance(model, InputError):
        raise HTTPException(409, str(model))
    return model


def create_model_router(models_by_language: Mapping[str, Models]) -> APIRouter:
    router = APIRouter()
    # One thread runs all models: a pipeline's memory zone is not thread-safe, and memory use stays constant.
    executor = ThreadPoolExecutor(1, "models")

    async def run_in_model_thread[Result](function: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(executor, function)

    async def run_prediction[Result](lang: str, key: str, predict: Callable[[Models], Result]) -> dict[str, Result]:
        """Return a response that has, under `key`, the result of `predict` for the current models of `lang`."""
        return {key: await run_in_model_thread(lambda: predict(get_models(lang)))}

    def get_models(lang: str) -> Models:
        """Call this in the model thread, because it may load files."""
        if not (models := models_by_language.get(lang)):
            raise HTTPException(404, f"This language is not served. The languages are {', '.join(models_by_language)}.")
        return models

    def list_jobs() -> dict[str, list[str]]:
        return {
            lang: [job.name for job in fields(models) if not isinstance(getattr(models, job.name), InputError)]
            for lang in models_by_language
            if (models := models_by_language.get(lang))
        }

    @router.get("/languages")
    async def list_languages() -> dict[str, list[str]]:
        """Return the jobs that each language has a model for."""
        return await run_in_model_thread(list_jobs)

    @router.post("/{lang}/interests", response_model=Predictions[Mention])
    async def predict_interests(lang: str, body: TextsRequest) -> Any:
        """Return the interests that each text mentions, whether the catalogue has them or not."""
        return await run_prediction(lang, "results", lambda models: _require_model(models.interests)(body.texts))

    @router.post("/{lang}/opinions", response_model=Predictions[TextOpinion])
    async def predict_opinions(lang: str, body: TextsRequest) -> Any:
        """Return the opinions in each text."""
        return await run_prediction(lang, "results", lambda models: _require_model(models.opinions)(body.texts))

    @router.post("/{lang}/tags")
    async def predict_tags(lang: str, body: ProductRequest) -> dict[str, list[ProductTag]]:
        """Return the top tags for a new product. Those with `assigned` are above their cutoff."""
        return await run_prediction(
            lang, "tags", lambda models: _require_model(models.tags).tag(body.title, body.description)
        )

    @router.get("/{lang}/highlights")
    async def get_highlights(
        lang: str,
        product_id: str,
        prefer: Annotated[list[str], Query(default_factory=list, description="Categories to put first.")],
    ) -> dict[str, list[Highlight]]:
        """Return what a product is known for, best first. The list is empty for a product without reviews."""
        return await run_prediction(
            lang, "highlights", lambda models: _require_model(models.highlights).highlights(product_id, prefer)
        )

    @router.post("/{lang}/review-tags")
    async def suggest_review_tags(lang: str, body: ReviewTagsRequest) -> dict[str, list[ReviewTag]]:
        """Return tags to offer a reviewer, given a product, a partial review, or both."""
        return await run_prediction(
            lang,
            "tags",
            lambda models: _require_model(models.highlights).suggest(body.product_id, body.text, body.most),
        )

    return router
