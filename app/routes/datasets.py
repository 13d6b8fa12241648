from fastapi import APIRouter, Request, Response

from app.operations.preview import preview_dataset
from app.operations.uploads import DatasetFields, store_dataset
from app.routes import examples
from app.routes.bodies import table_body
from app.routes.common import Paging, upload_of
from app.routes.shapes import Dataset, Page
from app.state.service import Service, TheService
from softmargin.features.preview import Preview
from store import dataset_deletion, datasets

router = APIRouter(tags=["Datasets"])


@router.post(
    "/datasets",
    status_code=201,
    openapi_extra=table_body(DatasetFields.model_json_schema(), examples.DATASET),
)
async def add_dataset(request: Request, service: TheService, response: Response) -> Dataset:
    """Stores a table, to train on it several times or to see how its columns are read."""
    with await upload_of(request, service) as upload:
        dataset = await service.delegate(store_dataset, upload)
    response.headers["location"] = f"/datasets/{dataset.id}"
    return Dataset.model_validate(dataset)


@router.get("/datasets")
async def list_datasets(paging: Paging, service: TheService) -> Page[Dataset]:
    """The newest first. A table that was posted to `/train` is a dataset too."""
    page = await service.queries.call(datasets.list_datasets, limit=paging.limit, offset=paging.offset)
    return paging.of(await _with_models(service, page.items), page.total)


@router.get("/datasets/{id}")
async def get_dataset(id: str, service: TheService) -> Dataset:
    [dataset] = await _with_models(service, [await service.queries.call(datasets.get_dataset, id)])
    return dataset


@router.get("/datasets/{id}/preview")
async def get_preview(id: str, service: TheService) -> Preview:
    """A few values of each column, and the columns that training would leave out."""
    return await service.delegate(preview_dataset, id)


@router.delete("/datasets/{id}", status_code=204)
async def delete_dataset(id: str, service: TheService) -> None:
    """Its cells leave its jobs too, and its models go on predicting. It is a 409 while a job needs it."""
    await service.queries.call(dataset_deletion.delete_dataset, id)


async def _with_models(service: Service, stored: list[datasets.Dataset]) -> list[Dataset]:
    models = await service.queries.call(datasets.list_dataset_models, [dataset.id for dataset in stored])
    return [Dataset.model_validate(vars(dataset) | {"models": models[dataset.id]}) for dataset in stored]
