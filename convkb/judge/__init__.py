"""Reading conversational wording. Nothing here touches the store."""
